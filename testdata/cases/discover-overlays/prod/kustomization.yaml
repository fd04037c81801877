namespace: shop
resources:
  - ../base
  - https://example.com/repo//extra?ref=v1
commonLabels:
  app: web
patchesStrategicMerge:
  - supply.yaml
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/imagePullPolicy
        value: Always
      - op: add
        path: /spec/pasued  # error unknown-field
        value: true
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
      spec:
        replicas: many  # error type-mismatch
