apiVersion: example.com/v1
kind: Site
metadata: {name: blog, namespace: shop}
spec:
  zone: north
  port: 80  # error type-mismatch
