resources:
  - settings.yaml
  - empty.yaml
