apiVersion: v1
kind: ConfigMap
metadata: {name: example-0}
data:
  conf/app.ini: a  # error invalid-name
  both: a
binaryData:
  both: YQ==  # error duplicate-item
---
apiVersion: v1
kind: Secret
metadata: {name: example-1}
type: kubernetes.io/tls
data: {tls.crt: ""}  # error missing-field
---
apiVersion: v1
kind: Secret
metadata: {name: example-2}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "[]"}  # error invalid-format
---
apiVersion: v1
kind: Secret
metadata: {name: example-3}
type: kubernetes.io/basic-auth
stringData: {user: a}  # error missing-field
---
apiVersion: v1
kind: Secret
metadata: {name: example}  # error missing-field
type: kubernetes.io/service-account-token
