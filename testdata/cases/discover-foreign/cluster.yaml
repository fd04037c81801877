apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
---
apiVersion: builtin
kind: LabelTransformer
metadata:
  name: Not Applied
