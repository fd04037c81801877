namespace: shop
resources: [../base]
patches:
  - path: values.yaml
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/template/spec/dnsPolicy
        value: Never  # error invalid-enum-value
  - target: {group: apps, version: v1beta2, kind: Deployment}  # warning unused-setting
    patch: |-
      - {op: add, path: /spec/appliedToNothing, value: 1}
