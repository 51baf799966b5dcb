migrations:
  image: registry.example/migrations:7.0.0
  # What the last migration stamps.
  targetVersion: 7
