resources:
  - web.yaml
  # - binding.yaml
