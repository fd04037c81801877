# answers.jsonl has what the server makes of these. tools/schema_pack/record_stored.py renews it.
apiVersion: v1
kind: Pod
metadata: {name: zeros, labels: {empty: null}, annotations: {}}
spec:
  hostNetwork: true
  hostPID: false
  serviceAccount: shop
  automountServiceAccountToken: false
  nodeSelector: {}
  initContainers:
    - {name: init, image: "tool@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
  containers:
    - name: web
      image: web
      args: []
      securityContext: {privileged: false, runAsUser: 0}
      ports: [{containerPort: 80, protocol: ""}]
      env:
        - {name: A, value: ""}
        - {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      resources:
        limits: {cpu: 0.5, memory: 1.5Gi, ephemeral-storage: 1e9}
        requests: {cpu: 0.0001}
      readinessProbe: {httpGet: {port: 80}}
      livenessProbe: {grpc: {port: 81}, periodSeconds: 0}
      volumeMounts: [{name: bare, mountPath: /a, readOnly: false}]
  volumes:
    - {name: bare}
    - {name: config, configMap: {name: a}}
    - {name: host, hostPath: {path: /a}}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: a}}]}}
    - name: scratch
      ephemeral:
        volumeClaimTemplate:
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: as-a-whole}
spec:
  resources: {limits: {cpu: 2, memory: 1Gi}}
  containers: [{name: web, image: "web:1", resources: {requests: {cpu: 1}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  strategy: {rollingUpdate: {maxSurge: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: true
      containers:
        - {name: web, image: "web:1", ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}
status: {replicas: 3}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:latest"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  updateStrategy: {type: RollingUpdate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1000M}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  template:
    metadata: {labels: {app: report}}
    spec: {restartPolicy: Never, containers: [{name: run, image: "report:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: run, image: "report:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  ports: [{name: a, port: 80}, {name: b, port: 81, targetPort: web}]
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec: {type: ExternalName, externalName: shop.example.com}
---
apiVersion: v1
kind: Secret
metadata: {name: token}
data: {a: YQ==, b: Yg==, wrapped: "d3Jh\ncHBlZA==\n"}
stringData: {b: new}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, namespace: unused}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds}
spec:
  limits:
    - {type: Container, max: {cpu: 2, memory: 2Gi}, default: {cpu: 1}, min: {ephemeral-storage: 1Mi}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {kind: Role, name: reader}
subjects: [{kind: Group, name: staff}, {kind: ServiceAccount, name: shop, apiGroup: ""}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: out}
spec:
  egress: [{ports: [{port: 53}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  behavior: {scaleUp: {selectPolicy: Min}}
