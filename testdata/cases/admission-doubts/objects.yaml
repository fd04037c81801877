apiVersion: v1
kind: Pod
metadata: {name: behind-a-webhook, namespace: meshed}
spec:
  hostPID: true  # warning pod-security-violation
  containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: gets-an-account, labels: {app: report}}
spec:  # warning policy-violation
  containers: [{name: web, image: "web:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: only-its-pods-match}
spec:
  template:
    metadata: {labels: {app: report}}
    spec:  # warning policy-violation
      restartPolicy: Never
      containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: refused}  # error policy-violation
---
apiVersion: v1
kind: ConfigMap
metadata: {name: legacy-settings}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mutated, namespace: generated}  # warning policy-violation
---
apiVersion: v1
kind: ConfigMap
metadata: {name: filtered, namespace: kube-system}  # warning policy-violation
---
apiVersion: v1  # info policy-unevaluated
kind: ConfigMap
metadata:
  name: placeholder
  labels:
    owner: ${OWNER}
---
apiVersion: v1  # warning policy-violation
kind: ServiceAccount
metadata: {name: by-whom}
---
apiVersion: v1  # info policy-unevaluated
kind: Service
metadata: {name: live}
spec: {ports: [{port: 80}]}
---
apiVersion: coordination.k8s.io/v1  # warning policy-violation
kind: Lease
metadata: {name: rule-fails}
spec: {}
