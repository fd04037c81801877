apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crates.storage.cnrm.cloud.google.com
  labels: {cnrm.cloud.google.com/tf2crd: "true"}
spec:
  group: storage.cnrm.cloud.google.com
  names: {kind: Crate, plural: crates}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [projectRef]
              properties:
                projectRef: &reference
                  type: object
                  properties:
                    external: {type: string, description: The `id` field of a `Vault` resource.}
                    name: {type: string}
                    namespace: {type: string}
                  oneOf:
                    - {required: [name], not: {required: [external]}}
                    - {required: [external], not: {anyOf: [{required: [name]}, {required: [namespace]}]}}
                vaultRef: *reference
                looseRef:
                  type: object
                  properties: {external: {type: string}, name: {type: string}}
                tier: {type: string, description: 'Possible values: ["HOT", "COLD"].'}
                days: {type: array, items: {type: string}, description: 'Possible values: ["MON", "TUE"].'}
                sizeGb: {type: integer, description: Only one of size_gb or auto_size may be set.}
                autoSize: {type: boolean}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: barrels.storage.cnrm.cloud.google.com
spec:
  group: storage.cnrm.cloud.google.com
  names: {kind: Barrel, plural: barrels}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [projectRef]
              properties:
                projectRef:
                  type: object
                  properties:
                    external: {type: string, description: The `id` field of a `Vault` resource.}
                    name: {type: string}
                    namespace: {type: string}
                  oneOf:
                    - {required: [name], not: {required: [external]}}
                    - {required: [external], not: {anyOf: [{required: [name]}, {required: [namespace]}]}}
