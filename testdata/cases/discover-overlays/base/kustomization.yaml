resources:
  - namespace.yaml
  - web.yaml
  - binding.yaml
  - again.yaml
  - servce.yaml  # error missing-file
configMapGenerator:
  - name: settings
    files:
      - app.yaml=input.yaml
# patches:
#   - path: debug.yaml
