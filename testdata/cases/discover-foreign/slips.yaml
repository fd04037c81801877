apiversion: v1  # error unknown-field
kind: ConfigMap
metadata:
  name: a
---
apiVersion: v1  # error missing-field
metadata:
  name: b
