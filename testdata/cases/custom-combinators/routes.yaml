apiVersion: example.com/v1
kind: Route
metadata: {name: valid}
spec:
  address: "::1"
  weight: 5
  even: 4
  exactlyOne: {a: x, c: x}
  atMostOne: {}
  atLeastOne: {a: x, b: x, c: x}
  notBoth: {a: x}
  tagged: {a: name, b: web}
---
apiVersion: example.com/v1
kind: Route
metadata: {name: too-many}
spec:
  weight: 4  # error invalid-value
  even: 6  # error invalid-value
  exactlyOne:
    a: x
    b: x  # error conflicting-fields
  atMostOne:
    b: x
    a: x  # error conflicting-fields
  notBoth:
    a: x
    b: x  # error conflicting-fields
  never:
    c: x  # error forbidden-field
---
apiVersion: example.com/v1
kind: Route
metadata: {name: too-few}
spec:
  address: web  # error invalid-format
  weight: 10  # error out-of-range
  exactlyOne:  # error missing-field
    c: x
  atLeastOne:  # error missing-field
    a: x
  tagged:
    a: ip
    b: web  # error invalid-format
---
apiVersion: example.com/v1
kind: Route
metadata: {name: one-mistake-one-finding}
spec:
  exactlyOne:
    A: x  # error unknown-field
  tagged:
    a: 1  # error type-mismatch
