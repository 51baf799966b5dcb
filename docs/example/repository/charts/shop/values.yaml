claimName: data
size: 1Gi
