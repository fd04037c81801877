namePrefix: prod
resources: [../base]
patches:
  - path: service.yaml
