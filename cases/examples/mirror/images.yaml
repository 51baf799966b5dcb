# What is copied to the registry of a site with no internet.
images:
  - registry.example/cache:7.2.0
  - registry.example/proxy:1.11.1
