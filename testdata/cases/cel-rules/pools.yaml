apiVersion: example.com/v1
kind: Pool
metadata: {name: valid}
spec: {range: {min: 1, max: 2}, mode: fast, timeouts: {a: 1s, b: null}, port: 1, generation: 1}
status: {ready: true}
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: broken}
spec:
  range:
    min: 3  # error cel-rule
    max: 2
  mode: legacy  # error cel-rule
  timeouts:
    zero: 0s  # error cel-rule
    day: 1d  # error cel-rule
  port: http  # error cel-rule
  generation: 2  # error cel-rule
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: unset-field}
spec:
  range:  # error cel-rule
    max: 2
---
apiVersion: example.com/v1
kind: Pool
metadata: {generateName: sixteen-letters-}  # error cel-rule
spec: {}
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: one-finding-each}
spec:
  range:  # error missing-field
    min: 1
  mode: quick  # error invalid-enum-value
  generation: two  # error type-mismatch
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: bound}
spec:
  range:
    min: 1
    max: -1  # error out-of-range
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: placeholders}
spec:
  range: {min: 3, max: "${MAX}"}
  timeouts: {a: "${TIMEOUT}"}
