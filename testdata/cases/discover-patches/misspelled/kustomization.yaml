resources: [../base]
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: repalce  # error invalid-enum-value
        path: /spec/paused
        value: true
