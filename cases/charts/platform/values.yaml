migrations:
  image: registry.example/migrations:6.0.0
  # What the last migration stamps.
  targetVersion: 6
