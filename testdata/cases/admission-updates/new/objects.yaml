apiVersion: v1
kind: ConfigMap
metadata: {name: back}
data: {schema: "1"}  # error policy-violation
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: broke-it-before, labels: {a: b}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: breaks-it-now}
automountServiceAccountToken: true  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: new-label, labels: {a: b}}
spec: {hostPID: true, containers: [{name: web, image: "web:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: new-image}
spec: {hostPID: true, containers: [{name: web, image: "web:2"}]}  # error pod-security-violation
