apiVersion: example.com/v1
kind: Store
metadata: {name: main, labels: {team: shop}, finalizers: [example.com/keep]}
spec:
  data: [{key: a}]
  ports: {"80": {target: web}}
