apiVersion: harbour.example.com/v1
kind: Crate
metadata: {name: same}
cargo:
  apiVersion: toys.example.com/v1
  kind: Kite
  metadata:
    name: kite
---
apiVersion: harbour.example.com/v1
kind: Crate
metadata: {name: changed}
cargo:
  apiVersion: toys.example.com/v1
  kind: Kite
  metadata:
    name: kite
    namespace: north
