apiVersion: example.com/v1
kind: Gauge
metadata: {name: accepted-as-go-does}
spec:
  level: 1.9
  half: 0
  step: 0.3
  code: 🙂🙂
  host: a-b
  mail: Ann <ann@[192.0.2.1]>
  time: 2026-01-31t09:00:00,5+99:00
  ignored: (
  ports: [{port: 53}, {port: 53, protocol: UDP}]
---
apiVersion: example.com/v1
kind: Gauge
metadata: {name: refused}
spec:
  mode: fast  # error invalid-enum-value
  maybe: null  # error invalid-enum-value
  half: 9  # error out-of-range
  step: 3  # error out-of-range
  wraps: 1  # error out-of-range
  code: é  # error out-of-range
  word: é  # error invalid-format
  host: my-host  # error invalid-format
  mail: ann@[192.0.2.a]  # error invalid-format
  time: 2026-01-31T23:59:60Z  # error invalid-format
  data: ""  # error invalid-format
  pair: [a]  # error out-of-range
  one: {a: b, c: d}  # error out-of-range
  zones:
    - 1
    - 1.0  # error duplicate-item
  ports:
    - port: 53
    - {port: 53, protocol: TCP}  # error duplicate-item
---
apiVersion: example.com/v1
kind: Gauge
metadata: {name: refused-by-later-releases}
spec:
  small: 3000000000  # warning out-of-range
  short: Upper  # warning invalid-format
