apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition  # warning missing-schema
metadata:
  name: bundle
spec:
  schema:
    apiVersion: v1
    kind: Bundle
    spec:
      parts: '[]object'
---
apiVersion: kro.run/v1
kind: Bundle
metadata: {name: outer, namespace: shop}
spec:
  parts:
    - apiVersion: kro.run/v1
      kind: Bundel  # warning unknown-api
      spec: {parts: []}
