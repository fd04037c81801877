apiVersion: v1
kind: Pod
metadata:
  name: resources
spec:
  resourceClaims:
    - {name: gpu, resourceClaimTemplateName: gpu}
    - {name: nic}  # error missing-field
  containers:
    - name: web
      image: shop:1.0
      resources:
        limits:
          cpu: 0.0001
          memory: 1G
          example.com/dongle: 500m  # error invalid-value
          example.com/gpu: 2
          hugepages-2Mi: 3Mi  # error invalid-value
          gpu: 1  # error invalid-name
        requests:
          cpu: 0.0009
          memory: 1Gi  # error out-of-range
          ephemeral-storage: -1  # error out-of-range
          example.com/gpu: 1  # error out-of-range
          example.com/fpga: 1  # error missing-field
        claims:
          - {name: gpu, request: one}
          - {name: gpu}  # error duplicate-item
          - {name: tpu}  # error undefined-name
    - name: units
      image: shop:1.0
      resources:
        limits:
          memory: 1181116006400m
        requests:
          memory: 300m  # warning suspicious-value
          cpu: 200Mi  # warning suspicious-value
    - name: pages
      image: shop:1.0
      resources:
        limits:
          hugepages-2Mi: 2Mi  # error missing-field
---
apiVersion: v1
kind: Pod
metadata:
  name: shared-resources
spec:
  resources:
    limits:
      memory: 1Gi
      ephemeral-storage: 1Gi  # error invalid-name
    requests:
      cpu: 1  # error out-of-range
  initContainers:
    - {name: proxy, image: proxy:1.0, restartPolicy: Always, resources: {requests: {cpu: 600m}}}
  containers:
    - name: web
      image: shop:1.0
      resources:
        requests: {cpu: 600m, memory: 1Mi}
        limits: {memory: 2Gi}  # error out-of-range
