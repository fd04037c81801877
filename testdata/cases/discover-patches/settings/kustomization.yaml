resources: ../base  # error type-mismatch
images:
  - name: web
    newTag: 1.20  # error type-mismatch
  - name: proxy
    newTag: 1.20.1
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: repalce  # error invalid-enum-value
        path: /spec/paused
        value: true
