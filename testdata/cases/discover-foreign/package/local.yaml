apiVersion: v1
kind: ConfigMap
metadata:
  name: Local
  annotations:
    config.kubernetes.io/local-config: "true"
