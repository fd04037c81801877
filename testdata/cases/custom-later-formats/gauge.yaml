apiVersion: example.com/v1
kind: Gauge
metadata: {name: refused}
spec:
  small: 3000000000  # error out-of-range
  short: Upper  # error invalid-format
