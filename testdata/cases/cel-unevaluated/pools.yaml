apiVersion: example.com/v1
kind: Pool
metadata: {name: all}
spec:
  syntax: 1  # warning cel-unevaluated
  types: 1  # warning cel-unevaluated
  result: 1  # warning cel-unevaluated
  newer: x  # warning cel-unevaluated
  older: x  # error cel-rule
  undeclared: {a: 1}  # warning cel-unevaluated
  items:
    - 2  # warning cel-unevaluated
    - 3
