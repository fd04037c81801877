apiVersion: external-secrets.io/v1
kind: ExternalSecret  # warning missing-schema
metadata: {name: login}
spec:
  refreshInterval: 1d  # warning invalid-format
  target:
    creationPolicy: Merge
    deletionPolicy: Delete  # warning invalid-value
  dataFrom:
    - extract: {key: login}
      find: {path: logins}  # warning conflicting-fields
---
apiVersion: external-secrets.io/v1
kind: ClusterExternalSecret
metadata: {name: shared}
spec:
  externalSecretSpec:
    data:
      - {secretKey: user, remoteRef: {key: a}}
      - {secretKey: user, remoteRef: {key: b}}  # warning duplicate-item
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: empty}
spec: {data: []}  # warning missing-field
