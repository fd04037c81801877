apiVersion: postgresql.cnpg.io/v1
kind: Cluster  # warning missing-schema
metadata: {name: orders}
spec:
  imageName: registry.example.com:5000/postgresql:16.9  # warning immutable-field
  postgresUID: 999  # error immutable-field
  storage: {size: 10Gi}  # error immutable-field
  walStorage: {size: 1024Mi}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: templated}
spec:
  imageCatalogRef: {name: images, major: 16}  # warning immutable-field
  storage: {pvcTemplate: {resources: {requests: {storage: 4Gi}}}}  # error immutable-field
  walStorage: {size: 4Gi}  # error immutable-field
  tablespaces: [{name: cold, storage: {size: 4Gi}}]  # error immutable-field
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: grown}
spec:
  imageCatalogRef: {name: images, major: 17}
  storage: {size: 9Gi, pvcTemplate: {resources: {requests: {storage: 1Gi}}}}
  tablespaces: [{name: hot, storage: {size: 1Gi}}, {name: cold, storage: {size: 9Gi}}]
