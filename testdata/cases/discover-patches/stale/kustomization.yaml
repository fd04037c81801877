resources: [../base]
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: wbe  # error undefined-name
  - target: {kind: Deployment}
    patch: |-
      - op: repalce  # error invalid-enum-value
        path: /spec/paused
        value: true
