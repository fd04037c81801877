resources: [crd.yaml, store.yaml]
patches:
  - path: operations.yaml
    target: {kind: Store}
  - path: directives.yaml
