kind: Deployment
metadata:
  name: Shop
