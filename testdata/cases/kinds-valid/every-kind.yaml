# Every kind without a pod spec, with most of its fields. The API server accepts each.
apiVersion: v1
kind: Service
metadata: {name: example-0, namespace: shop}
spec:
  type: LoadBalancer
  selector: {app: web}
  loadBalancerClass: example.com/lb
  allocateLoadBalancerNodePorts: true
  externalTrafficPolicy: Local
  healthCheckNodePort: 31950
  internalTrafficPolicy: Local
  loadBalancerSourceRanges: [10.0.0.0/8]
  loadBalancerIP: 192.0.2.1
  externalIPs: [192.0.2.7]
  sessionAffinity: ClientIP
  sessionAffinityConfig:
    clientIP: {timeoutSeconds: 60}
  trafficDistribution: PreferClose
  ports:
    - {name: http, port: 80, targetPort: http, nodePort: 31951, appProtocol: http}
    - {name: dns, port: 53, protocol: UDP, targetPort: 5353}
---
apiVersion: v1
kind: Service
metadata: {name: example-1, namespace: shop}
spec:
  type: ClusterIP
  clusterIP: 10.96.7.7
  clusterIPs: [10.96.7.7]
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports:
    - {port: 80}
---
apiVersion: v1
kind: Service
metadata: {name: example-2, namespace: shop}
spec:
  clusterIP: None
  selector: {a: b}
  publishNotReadyAddresses: true
  ipFamilyPolicy: PreferDualStack
---
apiVersion: v1
kind: Service
metadata: {name: example-3, namespace: shop}
spec:
  type: ExternalName
  externalName: db.example.com.
  ports:
    - {port: 80}
---
apiVersion: v1
kind: Service
metadata: {name: example-4, namespace: shop}
spec:
  type: NodePort
  externalTrafficPolicy: Cluster
  sessionAffinity: None
  ports:
    - {port: 80, nodePort: 31960}
---
apiVersion: v1  # warning deprecated-api
kind: Endpoints
metadata: {name: example-5, namespace: shop}
subsets:
  - addresses:
      - ip: 10.1.1.1
        hostname: a
        nodeName: n1
        targetRef: {kind: Pod, name: p}
    notReadyAddresses:
      - {ip: 10.1.1.2}
    ports:
      - {name: a, port: 80, protocol: TCP, appProtocol: http}
      - {name: b, port: 81}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: example-6, namespace: shop}
addressType: IPv4
ports:
  - {name: a, port: 80, protocol: TCP, appProtocol: http}
  - {port: 81}
endpoints:
  - addresses: [10.1.1.1]
    hostname: a
    nodeName: n1
    zone: z
    conditions: {ready: true}
    deprecatedTopology: {a: b}
    hints:
      forZones:
        - {name: z}
      forNodes:
        - {name: n1}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: example-7, namespace: shop}
addressType: FQDN
endpoints:
  - addresses: [a.example.com]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: example-8, namespace: shop}
addressType: IPv6
endpoints:
  - addresses: ['2001:db8::1']
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: example-9, namespace: shop}
spec:
  ingressClassName: nginx
  defaultBackend:
    resource: {apiGroup: example.com, kind: Bucket, name: b}
  tls:
    - hosts: ['*.example.com']
      secretName: tls
  rules:
    - host: a.example.com
      http:
        paths:
          - path: /a
            pathType: Prefix
            backend:
              service:
                name: web
                port: {number: 80}
          - path: /b
            pathType: ImplementationSpecific
            backend:
              service:
                name: web
                port: {name: http}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: example-10}
spec:
  controller: example.com/ingress
  parameters: {apiGroup: example.com, kind: P, name: p, scope: Namespace, namespace: ns}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: example-11, namespace: shop}
spec:
  podSelector:
    matchExpressions:
      - key: a
        operator: In
        values: [b]
      - {key: c, operator: Exists}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - ipBlock:
            cidr: 10.0.0.0/8
            except: [10.1.0.0/16]
        - podSelector: {}
          namespaceSelector:
            matchLabels: {a: b}
      ports:
        - {port: 80, endPort: 90, protocol: TCP}
  egress:
    - to:
        - podSelector: {}
      ports:
        - {port: dns}
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: example-12}
spec:
  cidrs: [10.250.0.0/24, '2001:db8::/112']
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.251.0.9}
spec:
  parentRef: {group: example.com, resource: things, namespace: a, name: b}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: example-14
  namespace: shop
  generateName: x-
  labels: {a.io/b: c}
  annotations: {a.io/b: c}
  finalizers: [a.io/b]
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: d, uid: '1', controller: true}
immutable: true
data: {a: b}
binaryData: {c: YQ==}
---
apiVersion: v1
kind: Secret
metadata: {name: example-15, namespace: shop}
type: kubernetes.io/tls
immutable: true
data: {tls.crt: YQ==}
stringData: {tls.key: b}
---
apiVersion: v1
kind: Secret
metadata: {name: example-16, namespace: shop}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{}'}
---
apiVersion: v1
kind: Secret
metadata: {name: example-17, namespace: shop}
type: kubernetes.io/dockercfg
data: {.dockercfg: e30=}
---
apiVersion: v1
kind: Secret
metadata: {name: example-18, namespace: shop}
type: kubernetes.io/basic-auth
stringData: {username: a}
---
apiVersion: v1
kind: Secret
metadata: {name: example-19, namespace: shop}
type: kubernetes.io/ssh-auth
stringData: {ssh-privatekey: a}
---
apiVersion: v1
kind: Secret
metadata:
  name: example-20
  namespace: shop
  annotations: {kubernetes.io/service-account.name: a}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Secret
metadata: {name: example-21, namespace: shop}
type: Opaque
data: {a: YQ==}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: example-22, namespace: shop}
secrets:
  - {name: a}
imagePullSecrets:
  - {name: b}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Namespace
metadata:
  name: example-23
  labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn-version: v1.30}
spec:
  finalizers: [kubernetes]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: example-24, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  volumeMode: Filesystem
  volumeName: pv
  storageClassName: fast
  volumeAttributesClassName: gold
  selector:
    matchLabels: {a: b}
  resources:
    requests: {storage: 1Gi}
    limits: {storage: 2Gi}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: s}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: example-25, namespace: shop}
spec:
  accessModes: [ReadWriteOncePod]
  resources:
    requests: {storage: 1Gi}
  dataSource: {kind: PersistentVolumeClaim, name: s}
  dataSourceRef: {kind: PersistentVolumeClaim, name: s}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-26}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  volumeMode: Filesystem
  persistentVolumeReclaimPolicy: Retain
  storageClassName: a
  volumeAttributesClassName: gold
  mountOptions: [ro]
  claimRef: {name: a, namespace: b}
  csi:
    driver: csi.example.com
    volumeHandle: h
    fsType: ext4
    readOnly: false
    volumeAttributes: {a: b}
    controllerExpandSecretRef: {name: a, namespace: b}
    nodeStageSecretRef: {name: a, namespace: b}
    nodePublishSecretRef: {name: a, namespace: b}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-27}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /mnt}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - key: a
              operator: In
              values: [b]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-28}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  hostPath: {path: /, type: Directory}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-29}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  nfs: {server: s, path: /a}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-30}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  iscsi:
    targetPortal: a:3260
    iqn: iqn.2001-04.com.example:a
    lun: 1
    iscsiInterface: default
    initiatorName: iqn.2001-04.com.example:b
    chapAuthSession: true
    secretRef: {name: a, namespace: b}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-31}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  azureFile: {secretName: a, shareName: b, secretNamespace: c}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-32}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  rbd:
    monitors: [a]
    image: b
    pool: rbd
    user: admin
    secretRef: {name: a}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-33}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  cinder:
    volumeID: a
    secretRef: {name: a, namespace: b}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-34}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  glusterfs: {endpoints: a, path: b, endpointsNamespace: c}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: example-35}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  storageos:
    volumeName: a
    secretRef: {name: a, namespace: b}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: example-36}
provisioner: example.com/Disk
parameters: {a: b}
reclaimPolicy: Delete
volumeBindingMode: Immediate
allowVolumeExpansion: true
mountOptions: [a]
allowedTopologies:
  - matchLabelExpressions:
      - key: zone
        values: [a, b]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: example-37}
spec:
  attachRequired: true
  podInfoOnMount: true
  storageCapacity: true
  fsGroupPolicy: File
  requiresRepublish: true
  seLinuxMount: true
  volumeLifecycleModes: [Persistent]
  nodeAllocatableUpdatePeriodSeconds: 60
  tokenRequests:
    - {audience: a, expirationSeconds: 3600}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: example-38}
spec:
  drivers:
    - name: csi.example.com
      nodeID: n1
      topologyKeys: [a.io/zone]
      allocatable: {count: 5}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: example-39, namespace: shop}
storageClassName: a
capacity: 1Gi
maximumVolumeSize: 1Gi
nodeTopology:
  matchLabels: {a: b}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: example-40}
spec:
  attacher: csi.example.com
  nodeName: n1
  source: {persistentVolumeName: pv}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: example-41}
spec:
  attacher: csi.example.com
  nodeName: n1
  source:
    inlineVolumeSpec:
      accessModes: [ReadWriteOnce]
      persistentVolumeReclaimPolicy: Retain
      csi: {driver: a, volumeHandle: b}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: example-42}
driverName: csi.example.com
parameters: {a: b}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: example-43, namespace: shop}
rules:
  - apiGroups: ['']
    resources: [pods]
    resourceNames: [a]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: example-44}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {a: b}
rules:
  - nonResourceURLs: [/healthz]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: example-45, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}
subjects:
  - {kind: ServiceAccount, name: a, apiGroup: ''}
  - {kind: User, name: u, apiGroup: rbac.authorization.k8s.io}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: example-46}
roleRef: {kind: ClusterRole, name: no-such-role}
subjects:
  - {kind: ServiceAccount, name: a, namespace: b}
  - {kind: Group, name: g}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: example-47, namespace: shop}
spec:
  minReplicas: 2
  maxReplicas: 5
  targetCPUUtilizationPercentage: 50
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: example-48, namespace: shop}
spec:
  maxReplicas: 5
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: a}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 5
      selectPolicy: Max
      tolerance: 50m
      policies:
        - {type: Pods, value: 1, periodSeconds: 15}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
    - type: ContainerResource
      containerResource:
        name: memory
        container: a
        target: {type: AverageValue, averageValue: 1Gi}
    - type: Pods
      pods:
        metric:
          name: m
          selector:
            matchLabels: {a: b}
        target: {type: AverageValue, averageValue: 1}
    - type: Object
      object:
        describedObject: {apiVersion: v1, kind: Service, name: s}
        metric: {name: m}
        target: {type: Value, value: 1}
    - type: External
      external:
        metric: {name: m}
        target: {type: Value, value: 1}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: example-49, namespace: shop}
spec:
  minAvailable: 50%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {a: b}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: example-50, namespace: shop}
spec: {maxUnavailable: 1}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: example-51}
value: 100
preemptionPolicy: PreemptLowerPriority
description: d
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: example-52, namespace: shop}
spec:
  hard: {pods: 5, requests.cpu: '1', count/jobs.batch: 2, a.io/gpu: 1}
  scopes: [NotTerminating]
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [a]
      - {scopeName: NotBestEffort, operator: Exists}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: example-53, namespace: shop}
spec:
  hard: {services: 5, requests.storage: 1Gi, hugepages-2Mi: 2Mi, requests.a.io/gpu: 1}
---
apiVersion: v1
kind: LimitRange
metadata: {name: example-54, namespace: shop}
spec:
  limits:
    - type: Container
      min: {cpu: 100m}
      max: {cpu: 2, a.io/gpu: 2}
      default: {cpu: 1}
      defaultRequest: {cpu: 200m, a.io/gpu: 2}
      maxLimitRequestRatio: {cpu: 4}
    - type: Pod
      max: {memory: 1Gi}
    - type: PersistentVolumeClaim
      min: {storage: 1Gi}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: example-55}
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    timeoutSeconds: 5
    clientConfig:
      caBundle: YQ==
      service: {name: a, namespace: b, path: /a/b, port: 443}
    namespaceSelector:
      matchLabels: {a: b}
    matchConditions:
      - {name: a, expression: 'true'}
    rules:
      - apiGroups: [none.example.com]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [things, things/status]
        scope: Namespaced
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: example-56}
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1, v2]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: Never
    clientConfig: {url: 'https://127.0.0.1/a'}
    objectSelector: {}
    rules:
      - apiGroups: ['*']
        apiVersions: ['*']
        operations: ['*']
        resources: ['*']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: example-57}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: none.example.com/v1, kind: P}
  matchConstraints:
    matchPolicy: Exact
    objectSelector: {}
    resourceRules:
      - apiGroups: [none.example.com]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [things]
        resourceNames: [a]
    excludeResourceRules:
      - apiGroups: [b]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [c]
  matchConditions:
    - {name: a, expression: 'true'}
  variables:
    - {name: v, expression: '1'}
  validations:
    - {expression: object.spec.x < 5, message: m, messageExpression: '''a''', reason: Invalid}
  auditAnnotations:
    - {key: k, valueExpression: '''a'''}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: example-58}
spec:
  policyName: no-such-policy
  validationActions: [Warn, Audit]
  paramRef: {name: a, namespace: b, parameterNotFoundAction: Allow}
  matchResources:
    namespaceSelector:
      matchLabels: {a: b}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.none.example.com}
spec:
  group: none.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  insecureSkipTLSVerify: true
  service: {name: a, namespace: b, port: 443}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: example-60}
handler: runc
overhead:
  podFixed: {cpu: 1}
scheduling:
  nodeSelector: {a: b}
  tolerations:
    - {key: a, operator: Equal, value: b, effect: NoSchedule}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: example-61, namespace: shop}
spec: {holderIdentity: a, leaseDurationSeconds: 10, leaseTransitions: 1, strategy: OldestEmulationVersion,
  preferredHolder: b}
---
apiVersion: v1
kind: Node
metadata: {name: example-62}
spec:
  podCIDR: 10.9.0.0/24
  podCIDRs: [10.9.0.0/24]
  providerID: a
  unschedulable: true
  taints:
    - {key: a, value: b, effect: NoSchedule}
status:
  capacity: {pods: 5}
---
apiVersion: v1
kind: Event
metadata: {name: example-63, namespace: shop}
involvedObject: {kind: Pod, name: a, namespace: shop}
reason: a
message: b
type: Normal
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: example-64, namespace: shop}
eventTime: '2024-01-01T00:00:00.000000Z'
regarding: {kind: Pod, name: a, namespace: shop}
reason: a
note: b
type: Normal
action: c
reportingController: a.io/b
reportingInstance: i
series: {count: 2, lastObservedTime: '2024-01-01T00:00:00.000000Z'}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: example-65, namespace: shop}
revision: 1
data: {a: b}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: example-66}
spec:
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHT01FSUNBUUF3RHpFTk1Bc0dBMVVFQXd3RVpHVnRiekFxTUFVR0F5dGxjQU1oQUNPQnk3M0NlVlFQeTZ1dAphUlJSTEdqTlhzdVR6dE9IN3FWY0tZZnBzMk9ob0FBd0JRWURLMlZ3QTBFQS9CeFY5MWF3YUVqYnpRa0x4ZVJFCm9VVVlLcnJLK0JCRWlmMGhvWXI3c3l4TytUbmVhNi9JYlNBVkhXVTVkSGVqMFF0MlVPdmZBcEo2bkJ1SVowZGYKQ1E9PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  signerName: example.com/signer
  expirationSeconds: 3600
  usages: [client auth]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: example-67}
spec:
  matchingPrecedence: 9000
  priorityLevelConfiguration: {name: a}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: User
          user: {name: nobody}
        - kind: Group
          group: {name: nobody}
        - kind: ServiceAccount
          serviceAccount: {name: a, namespace: b}
      resourceRules:
        - verbs: [get]
          apiGroups: [a]
          resources: [b]
          namespaces: [c]
      nonResourceRules:
        - verbs: [get]
          nonResourceURLs: [/a/*]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: example-68}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 1
    lendablePercent: 5
    borrowingLimitPercent: 5
    limitResponse:
      type: Queue
      queuing: {queues: 16, handSize: 4, queueLengthLimit: 5}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: example-69}
spec:
  selectors:
    - cel: {expression: device.driver == 'a'}
  config:
    - opaque:
        driver: gpu.example.com
        parameters: {a: b}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: example-70, namespace: shop}
spec:
  devices:
    requests:
      - name: a
        exactly:
          deviceClassName: gpu
          allocationMode: ExactCount
          count: 2
          selectors:
            - cel: {expression: 'true'}
      - name: b
        firstAvailable:
          - {name: c, deviceClassName: gpu, allocationMode: All}
    constraints:
      - requests: [a, b/c]
        matchAttribute: example.com/numa
    config:
      - requests: [a]
        opaque:
          driver: gpu.example.com
          parameters: {a: b}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: example-71, namespace: shop}
spec:
  metadata:
    labels: {a: b}
  spec:
    devices:
      requests:
        - name: a
          exactly: {deviceClassName: gpu}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: example-72}
spec:
  driver: gpu.example.com
  nodeName: n1
  pool: {name: a/b, generation: 1, resourceSliceCount: 1}
  devices:
    - name: a
      attributes:
        model: {string: a}
        a.io/v: {version: 1.0.0}
        count: {int: 1}
      capacity:
        memory: {value: 1Gi}
