resources:
  - daemonset.yaml
