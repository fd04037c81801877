apiVersion: example.com/v1
kind: Store
metadata:
  name: main
  # Kustomize does not know this directive, and leaves it in the object.
  $deleteFromPrimitiveList/finalizers: [example.com/keep]  # error unknown-field
