cluster:
  version: 7.3.63
  replicas: 3
image:
  repository: ''
