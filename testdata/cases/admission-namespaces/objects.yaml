apiVersion: v1
kind: Pod
metadata: {name: on-the-host, namespace: base}
spec:
  hostNetwork: true  # error pod-security-violation
  securityContext:
    sysctls:
      - {name: kernel.shm_rmid_forced, value: "1"}
  containers:
    - name: web
      image: web:1
      ports: [{containerPort: 80}]
      securityContext:
        capabilities:
          add:
            - CHOWN
            - SYS_ADMIN  # error pod-security-violation
---
apiVersion: v1
kind: Pod
metadata: {name: allowed-only-later, namespace: base}
spec:
  securityContext:
    sysctls:
      - {name: net.ipv4.tcp_keepalive_time, value: "60"}  # error pod-security-violation
  containers: [{name: web, image: "web:1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: strict}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: run
              image: report:1
              securityContext:  # warning pod-security-violation
                privileged: true  # error pod-security-violation
                capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Pod
metadata: {name: no-level}
spec:
  hostPID: true
  containers: [{name: web, image: "web:1"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: above-the-default, namespace: capped}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:1
          resources:
            requests:
              cpu: 600m  # error out-of-range
---
apiVersion: v1
kind: Pod
metadata: {name: above-the-maximum, namespace: capped}
spec:
  containers:
    - name: web
      image: web:1
      resources:
        requests: {cpu: "1"}
        limits:
          cpu: 1.2  # error limit-range-violation
---
apiVersion: v1
kind: Pod
metadata: {name: ratio, namespace: capped}
spec:
  containers:
    - name: web
      image: web:1
      resources:
        requests: {cpu: 100m}
        limits:
          cpu: 401m  # error limit-range-violation
---
apiVersion: v1
kind: Pod
metadata: {name: defaults-add-up, namespace: capped}
spec:
  containers:  # error limit-range-violation
    - {name: a, image: "web:1"}
    - {name: b, image: "web:1"}
    - {name: c, image: "web:1"}
    - {name: d, image: "web:1"}
---
apiVersion: v1
kind: Pod
metadata: {name: at-the-bounds, namespace: capped}
spec:
  containers:
    - {name: a, image: "web:1"}
    - {name: b, image: "web:1", resources: {requests: {cpu: 250m}, limits: {cpu: 1}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: small, namespace: capped}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 500Mi  # error limit-range-violation
---
apiVersion: v1
kind: Pod
metadata: {name: unstated, namespace: counted}
spec:
  containers:
    - name: web  # error quota-violation
      image: web:1
---
apiVersion: v1
kind: Pod
metadata: {name: too-large, namespace: counted}
spec:
  containers:  # error quota-violation
    - {name: a, image: "web:1", resources: {limits: {memory: 600Mi}}}
    - {name: b, image: "web:1", resources: {requests: {memory: 600Mi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: fits, namespace: counted}
spec:
  containers: [{name: a, image: "web:1", resources: {limits: {memory: 1Gi}}}]
---
apiVersion: v1  # error quota-violation
kind: Pod
metadata: {name: in-scope, namespace: counted}
spec:
  activeDeadlineSeconds: 60
  containers: [{name: a, image: "web:1", resources: {limits: {memory: 1Gi}}}]
---
apiVersion: v1
kind: Service
metadata: {name: two-ports, namespace: counted}
spec:  # error quota-violation
  type: NodePort
  ports: [{name: a, port: 80}, {name: b, port: 81}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: large, namespace: counted}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 11Gi  # error quota-violation
---
apiVersion: batch/v1  # error quota-violation
kind: CronJob
metadata: {name: none-allowed, namespace: counted}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: a, image: "web:1", resources: {limits: {memory: 1Gi}}}]
