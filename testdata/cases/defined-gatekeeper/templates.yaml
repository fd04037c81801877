apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate  # warning missing-schema
metadata:
  name: replicalimit
spec:
  crd:
    spec:
      names: {kind: ReplicaLimit}
      validation:
        openAPIV3Schema:
          type: object
          properties:
            most: {type: integer}
---
# A legacy schema need not be structural.
apiVersion: templates.gatekeeper.sh/v1beta1
kind: ConstraintTemplate
metadata:
  name: registries
spec:
  crd:
    spec:
      names: {kind: Registries}
      validation:
        openAPIV3Schema:
          properties:
            hosts: {type: array, items: string}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: no-root  # error invalid-crd
spec:
  crd:
    spec:
      names: {kind: NoRoot}
      validation:
        openAPIV3Schema:  # error invalid-crd
          properties:
            except: {type: string}
