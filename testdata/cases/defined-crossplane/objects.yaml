apiVersion: example.com/v1
kind: Cache
metadata: {name: sessions, namespace: shop}
spec:
  size: 128  # error out-of-range
  compositeDeletePolicy: Foreground
  writeConnectionSecretToRef: {name: sessions}
---
apiVersion: example.com/v1
kind: XCache
metadata: {name: shared}
spec:
  size: 8
  compositionSelector: {matchLabels: {tier: fast}}
  writeConnectionSecretToRef: {name: shared}  # error missing-field
---
apiVersion: example.com/v1
kind: Site
metadata: {name: blog, namespace: shop}
spec:
  crossplane:
    compositionRef: {name: static}
  compositionUpdatePolicy: Manual  # error unknown-field
