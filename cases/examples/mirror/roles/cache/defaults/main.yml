image:
  name: cache
  tag: 7.2.0
