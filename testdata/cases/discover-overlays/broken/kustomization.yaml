resources:
  - first.yaml
  - again.yaml
  - servce.yaml  # error missing-file
imgaes: []  # error unknown-field
