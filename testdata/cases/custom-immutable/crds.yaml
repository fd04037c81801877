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
              properties:
                resourceID: {type: string}
                zone: {type: string, description: Immutable. Where it is.}
                class: {type: string, default: plain, description: Optional. Immutable.}
                note: {type: string, description: A note. Immutable.}
                rules: {type: array, description: Immutable., items: {type: object, properties: {a: {type: string}}}}
                guarded:
                  type: string
                  description: Immutable.
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                keys:
                  type: object
                  description: Immutable.
                  properties:
                    rotation: {type: string}
                    vaultRef:
                      type: object
                      properties: {external: {type: string}, name: {type: string}}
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
              properties:
                resourceID: {type: string}
                zone: {type: string, description: Immutable.}
                keys: {type: object, description: Immutable., properties: {rotation: {type: string}}}
                memory: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+([KMGTPE]i)?$', description: Immutable.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jars.example.com
spec:
  group: example.com
  names: {kind: Jar, plural: jars}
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
              properties:
                resourceID: {type: string}
                zone: {type: string, description: Immutable.}
                keys: {type: object, description: Immutable., properties: {rotation: {type: string}}}
                memory: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+([KMGTPE]i)?$', description: Immutable.}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: computedisks.compute.cnrm.cloud.google.com
  labels: {cnrm.cloud.google.com/tf2crd: "true"}
spec:
  group: compute.cnrm.cloud.google.com
  names: {kind: ComputeDisk, plural: computedisks}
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
              properties:
                location: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: computetargetgrpcproxys.compute.cnrm.cloud.google.com
  labels: {cnrm.cloud.google.com/tf2crd: "true"}
spec:
  group: compute.cnrm.cloud.google.com
  names: {kind: ComputeTargetGRPCProxy, plural: computetargetgrpcproxys}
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
              properties:
                description: {type: string, description: Immutable.}
