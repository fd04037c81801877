resources: [xrd.yaml]
