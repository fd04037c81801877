apiVersion: example.com/v1
kind: Widget
metadata:
  name: accepted
spec:
  size: null
  port: 80
  part:
    name: outer
    undeclared: taken
    part:
      name: inner
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: refused
spec:
  size: 0  # error out-of-range
  port: true  # error type-mismatch
  tier: tin  # error invalid-enum-value
  shape: round  # error unknown-field
  part: {}  # error missing-field
