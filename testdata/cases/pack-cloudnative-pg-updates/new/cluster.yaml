apiVersion: postgresql.cnpg.io/v1
kind: Cluster  # warning missing-schema
metadata: {name: orders}
spec:
  imageName: registry.example.com:5000/postgresql:16.9  # error immutable-field
  postgresUID: 999  # error immutable-field
  storage: {size: 10Gi}  # error immutable-field
  walStorage: {size: 1024Mi}
