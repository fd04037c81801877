apiVersion: example.com/v1
kind: Relic
metadata: {name: kept}
spec:
  anything: null
  notes: {free: {form: true}}
  size: small
  eras: bronze  # warning unknown-field
  site: north  # warning unusable-schema
---
apiVersion: example.com/v1
kind: Relic
metadata: {name: refused}
spec:
  age: null  # error type-mismatch
  size: true  # error type-mismatch
