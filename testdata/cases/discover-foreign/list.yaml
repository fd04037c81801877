apiVersion: v1
kind: ConfigMapList
items:
  - metadata:
      name: twice
  - metadata:
      name: twice  # warning duplicate-object
  - metadata:
      name: Bad  # error invalid-name
