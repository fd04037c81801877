apiVersion: v1
kind: Pod
metadata:
  name: env
spec:
  containers:
    - name: web
      image: shop:1.0
      env:
        - {name: 1 odd name}
        - {name: A=B}  # error invalid-name
        - {name: MODE, value: fast}
        - {name: MODE, value: slow}  # warning suspicious-value
        - {name: A, value: "", valueFrom: {fieldRef: {fieldPath: spec.host}}}
        - {name: B, value: x, valueFrom: {fieldRef: {fieldPath: metadata.name}}}  # error conflicting-fields
        - {name: C, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: D, valueFrom: {fieldRef: {fieldPath: metadata.labels.app}}}  # error invalid-value
        - {name: E, valueFrom: {fieldRef: {fieldPath: status.podIp}}}  # error invalid-enum-value
        - {name: F, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024Ki}}}
        - {name: G, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024}}}  # error invalid-value
        - {name: H, valueFrom: {secretKeyRef: {name: shop}}}  # error missing-field
        - {name: I, valueFrom: {}}  # error missing-field
        - {name: J, valueFrom: {fileKeyRef: {key: J, path: env, volumeName: shared}}}  # error forbidden-field
      envFrom:
        - configMapRef: {name: shop-}
        - secretRef: {name: Shop}  # error invalid-name
        - prefix: SHOP_  # error missing-field
