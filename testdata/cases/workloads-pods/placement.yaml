apiVersion: v1
kind: Pod
metadata:
  name: placement
  labels: {app: shop}
spec:
  containers: [{name: web, image: shop:1.0}]
  nodeName: node-1  # error forbidden-field
  schedulingGates: [{name: example.com/quota}]
  nodeSelector: {disk: very fast}  # error invalid-label
  tolerations:
    - {operator: Exists}
    - {effect: NoSchedule}  # error missing-field
    - {key: a, operator: Exists, value: b}  # error forbidden-field
    - {key: a, effect: NoSchedule, tolerationSeconds: 5}  # error invalid-value
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: zone, operator: In}  # error missing-field
              - {key: cores, operator: Gt, values: ["1", "2"]}  # error invalid-value
              - {key: zone, operator: In, values: [not valid]}  # error invalid-label
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 101  # error out-of-range
          preference: {matchExpressions: [{key: zone, operator: In, values: [not judged]}]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector: {}  # error missing-field
        - topologyKey: zone
          labelSelector: {matchLabels: {app: shop, tier: web}}
          matchLabelKeys:
            - tier
            - app  # error duplicate-item
  topologySpreadConstraints:
    - {maxSkew: 0, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}  # error out-of-range
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}  # error duplicate-item
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}  # error forbidden-field
  hostname: web.shop  # error invalid-name
  hostAliases:
    - {ip: localhost, hostnames: [shop]}  # error invalid-format
  dnsPolicy: None
  dnsConfig:  # error missing-field
    searches:
      - _tcp.example.com.
      - Example.com  # error invalid-name
