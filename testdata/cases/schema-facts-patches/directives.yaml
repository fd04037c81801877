apiVersion: example.com/v1
kind: Store
metadata:
  name: main
  $deleteFromPrimitiveList/finalizers: [example.com/keep]
spec:
  ports:
    $patch: replace
