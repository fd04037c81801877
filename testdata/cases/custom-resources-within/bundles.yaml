apiVersion: example.com/v1
kind: Bundle
metadata: {name: status}
spec:
  replicas: -1  # error out-of-range
status:
  replicas: many
  colour: red  # error unknown-field
---
apiVersion: example.com/v1
kind: Bundle
metadata:  # error out-of-range
  generateName: nightly-
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: embedded}
spec:
  template:  # error missing-field
    apiVersion: a/b/c  # error invalid-value
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: metadata}
spec:
  template:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      labels: {tier: 1}  # error type-mismatch
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: free-form}
spec:
  values:
    target: {apiVersion: v1, kind: ConfigMap, name: Only_A_Reference}
    extra:
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        daat: {}  # warning unknown-field
---
apiVersion: example.com/v1beta1  # warning deprecated-api
kind: Bundle
metadata: {name: v1beta1}
---
apiVersion: example.com/v1alpha1  # error unknown-api
kind: Bundle
metadata: {name: v1alpha1}
---
apiVersion: example.com/v2  # error unknown-api
kind: Bundle
metadata: {name: v2}
