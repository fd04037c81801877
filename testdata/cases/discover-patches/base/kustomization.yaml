resources:
  - web.yaml
  - named.yaml
  - ../variables
  # - binding.yaml
