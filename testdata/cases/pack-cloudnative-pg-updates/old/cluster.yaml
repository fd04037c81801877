apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec:
  imageName: registry.example.com:5000/postgresql:17.2
  postgresUID: 26
  storage: {size: 20Gi}
  walStorage: {size: 1Gi}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: templated}
spec:
  imageCatalogRef: {name: images, major: 17}
  storage: {pvcTemplate: {resources: {requests: {storage: 8Gi}}}}
  walStorage: {pvcTemplate: {resources: {requests: {storage: 8Gi}}}}
  tablespaces: [{name: cold, storage: {size: 8Gi}}]
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: grown}
spec:
  imageName: postgresql:16.9
  storage: {size: 8Gi}
  tablespaces: [{name: cold, storage: {size: 8Gi}}]
