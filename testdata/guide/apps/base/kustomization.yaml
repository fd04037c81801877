resources:
  - api.yaml
  - web.yaml
