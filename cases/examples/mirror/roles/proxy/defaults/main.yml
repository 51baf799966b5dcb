image:
  name: proxy
  tag: 1.11.1
