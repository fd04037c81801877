apiVersion: example.com/v1
kind: Shelf
metadata: {name: valid}
spec:
  label: books
  depth: null
  port: 8.0
  note: null
  sizes: [2, null, 3.0000000001]
  loose: {a: 1, b: [2]}
  free: {anything: {goes: here}}
  freeItems: [{anything: goes}]
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: types}
spec:
  label: no  # error type-mismatch
  depth: "30"  # error type-mismatch
  port: 1.5  # error type-mismatch
  built: [2026-01-31]  # warning type-mismatch
  tags:
    - null  # error type-mismatch
  frame: [material]  # error type-mismatch
  bare:  # warning type-mismatch
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: pruning}
spec:
  label: books
  bare: {a: 1}  # error unknown-field
  loose: {a: {b: 1}}  # error unknown-field
  closed: {a: 1}  # error unknown-field
  free: {known: {a: 1}}  # error unknown-field
  gone: null  # error unknown-field
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: misspelled-is-not-also-missing}
spec:
  lable: books  # error unknown-field
  detph: 20  # error unknown-field
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: too-deep-is-not-also-missing}
spec:
  frame:
    material: oak
    label: books  # error unknown-field
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: too-shallow-is-not-also-missing}
spec:
  label: books
  frame:
    colour: red
  material: oak  # error unknown-field
---
apiVersion: example.com/v1
kind: Shelf
metadata: {name: null-is-missing}
spec:  # error missing-field
  label:
