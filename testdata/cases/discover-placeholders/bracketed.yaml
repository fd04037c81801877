apiVersion: v1
kind: Secret
metadata:
  name: inline
data:
  token: <path:secret/data/web#token>
  other: <token>  # error invalid-format
---
apiVersion: v1
kind: Secret
metadata:
  name: annotated
  annotations: {avp.kubernetes.io/path: secret/data/web}
data:
  token: <token>
