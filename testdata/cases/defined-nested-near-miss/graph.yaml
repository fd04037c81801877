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
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: site}
spec:
  schema: {apiVersion: v1, kind: Site, spec: {size: integer}}
  resources:
    - id: typo
      template:
        apiVersion: apps/v1
        kind: Deploymnet  # warning unknown-api
        metadata: {name: site}
    - id: filled
      template:
        apiVersion: v1
        kind: Service
        metadata: {name: "${schema.metadata.name}"}
        spec: {ports: [{port: "${schema.spec.size}"}]}
