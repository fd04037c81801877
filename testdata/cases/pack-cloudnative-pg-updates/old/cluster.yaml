apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec:
  imageName: registry.example.com:5000/postgresql:17.2
  postgresUID: 26
  storage: {size: 20Gi}
  walStorage: {size: 1Gi}
