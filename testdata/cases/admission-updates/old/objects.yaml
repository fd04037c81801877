apiVersion: v1
kind: ConfigMap
metadata: {name: back}
data: {schema: "2"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: broke-it-before}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: breaks-it-now}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Pod
metadata: {name: new-label}
spec: {hostPID: true, containers: [{name: web, image: "web:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: new-image}
spec: {hostPID: true, containers: [{name: web, image: "web:1"}]}
