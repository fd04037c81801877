apiVersion: apps/v1
kind: Deployment
metadata: {name: autogen, namespace: shop-eu}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: skipped, image: "web:latest", imagePullPolicy: Always}
        - name: web
          image: web:latest  # error policy-violation
          imagePullPolicy: Never
        - name: foreign
          image: images.example.org/tool:1  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: negation, namespace: shop-eu}
spec:
  containers: [{name: web, image: "images.example.com/web:1", imagePullPolicy: Never}]
  volumes:
    - name: host
      hostPath: {path: /var}  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: elsewhere}
spec:
  containers: [{name: web, image: images.example.org/tool, imagePullPolicy: Never}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: shared}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          shareProcessNamespace: true  # error policy-violation
          restartPolicy: Never
          containers: [{name: run, image: "report:1"}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: too-large}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 11Gi  # error policy-violation
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: approved, annotations: {example.com/approved-by: storage}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 11Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: excluded, labels: {size: very-large}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 11Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: precondition, labels: {tier: archive}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 11Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: exempt, namespace: agents}
spec:
  containers: [{name: agent, image: "agent:1", securityContext: {capabilities: {add: [NET_ADMIN]}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: not-exempt, namespace: agents}
spec:
  containers:
    - name: web
      image: web:1
      securityContext: {capabilities: {add: [NET_ADMIN]}}  # error policy-violation
---
apiVersion: v1
kind: Service
metadata: {name: unnamed}
spec:
  ports:
    - port: 80  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: excluded-value, namespace: vaults}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: vault
      image: vault:1
      securityContext: {allowPrivilegeEscalation: true, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Pod
metadata: {name: no-value, namespace: vaults}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: vault
      image: vault:1
      securityContext: {capabilities: {drop: [ALL]}}  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: control-of-a-later-version, namespace: vaults}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: vault
      image: vault:1
      securityContext: {allowPrivilegeEscalation: false}  # error policy-violation
---
apiVersion: v1
kind: Pod
metadata: {name: probes-a-host, namespace: agents}
spec:
  containers:
    - name: web
      image: web:1
      livenessProbe: {tcpSocket: {port: 80, host: db}}  # error policy-violation
