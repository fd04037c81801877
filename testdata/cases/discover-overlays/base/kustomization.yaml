resources:
  - namespace.yaml
  - web.yaml
  - binding.yaml
configMapGenerator:
  - name: settings
    files:
      - app.yaml=input.yaml
# patches:
#   - path: debug.yaml
