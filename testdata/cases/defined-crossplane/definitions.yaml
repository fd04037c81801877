apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition  # warning missing-schema
metadata:
  name: xcaches.example.com
spec:
  group: example.com
  names: {kind: XCache, plural: xcaches}
  claimNames: {kind: Cache, plural: caches}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          properties:
            spec:
              required: [size]
              properties:
                size:
                  type: integer
                  maximum: 64
                  unit: GiB  # warning unknown-field
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: sites.example.com
spec:
  group: example.com
  names: {kind: Site, plural: sites}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xtopic.example.com  # error invalid-crd
spec:
  group: example.com
  names: {kind: XTopic, plural: xtopics}
  claimNames:
    kind: XTopic  # error invalid-crd
    plural: topics
  versions:  # error invalid-crd
    - name: v1
      served: true
      referenceable: false
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                readers:  # error invalid-crd
                  type: array
