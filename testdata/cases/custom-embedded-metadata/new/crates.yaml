apiVersion: harbour.example.com/v1
kind: Crate
metadata: {name: same}
cargo:
  apiVersion: toys.example.com/v1
  kind: Kite
  metadata:
    name: kite
    creationTimestamp: null
    labels: {}
    namespace: ""
---
apiVersion: harbour.example.com/v1
kind: Crate
metadata: {name: changed}
cargo:
  apiVersion: toys.example.com/v1
  kind: Kite
  metadata:
    name: kite
    namespace: south  # error immutable-field
---
apiVersion: harbour.example.com/v1
kind: Crate
metadata: {name: "", generateName: crate-}
# A format makes the server take any string or list.
dates: "2030-01-31"  # warning type-mismatch
