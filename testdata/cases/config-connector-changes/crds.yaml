apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: iampolicymembers.iam.cnrm.cloud.google.com}
spec:
  group: iam.cnrm.cloud.google.com
  scope: Namespaced
  names: {kind: IAMPolicyMember, plural: iampolicymembers}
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
                condition: {type: object, properties: {title: {type: string}}}
                memberFrom:
                  type: object
                  properties: {serviceAccountRef: {type: object, properties: {name: {type: string}}}}
                resourceRef:
                  type: object
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    name: {type: string}
                    external: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.storage.cnrm.cloud.google.com}
spec:
  group: storage.cnrm.cloud.google.com
  scope: Namespaced
  names: {kind: Crate, plural: crates}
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
                lockRef:
                  type: object
                  properties:
                    name: {type: string}
                    external:
                      type: string
                      description: Should be in the format "projects/{{p}}/locations/{{l}}/rings/{{r}}/locks/{{n}}".
