namespace: monitoring
resources:
  - ../base
  - namespace.yaml
