apiVersion: v1
kind: Service
metadata: {name: "${NAME}", labels: {app: "${APP}"}}
spec:
  type: ${TYPE}
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: ["${RANGE}"]
  ports: [{port: "${PORT}", nodePort: 30080}]
---
apiVersion: v1
kind: Service
metadata: {name: example-1}
spec:
  clusterIP: ${CLUSTER_IP}
---
apiVersion: v1
kind: Secret
metadata: {name: example-2}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "${AUTH}"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: example-3}
roleRef: {kind: ClusterRole, name: "${ROLE}"}
subjects: [{kind: "${KIND}", name: a}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: example-4}
spec:
  limits: [{type: Container, min: {cpu: 1}, max: {cpu: "${MAX}"}, maxLimitRequestRatio: {cpu: 2}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: example-5}
spec:
  ingress: [{ports: [{port: "${FROM}", endPort: 90}], from: [{ipBlock: {cidr: "${LAN}", except: [10.0.0.0/24]}}]}]
