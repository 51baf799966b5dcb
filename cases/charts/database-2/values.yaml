version: v7.3
cluster:
  replicas: 3
