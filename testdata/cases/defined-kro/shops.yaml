apiVersion: kro.run/v1alpha1
kind: Shop
metadata: {name: books, namespace: shop}
spec:
  title: Books
  share: 1
  count: anything
  labels: {a: b}
  extra: {free: form}
---
apiVersion: kro.run/v1alpha1
kind: Shop
metadata: {name: games, namespace: shop}
spec:  # error missing-field
  tier: gold  # error invalid-enum-value
  share: 1
  ports:
    - number: 70000  # error out-of-range
