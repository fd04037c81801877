resources: [../base, site.yaml]
patches:
  - target: {kind: CompositeResourceDefinition}
    patch: |
      - op: add
        path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/zone
        value: {type: string}
