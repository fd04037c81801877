apiVersion: v1
kind: Pod
metadata:
  name: containers
spec:
  initContainers:
    - name: migrate
      image: shop:1.0
      readinessProbe: {exec: {command: [ready]}}  # error forbidden-field
    - name: proxy
      image: proxy:1.0
      restartPolicy: Always
      readinessProbe: {exec: {command: [ready]}}
  containers:
    - name: Web  # error invalid-name
      image: "shop:1.0 "  # error invalid-value
      imagePullPolicy: always  # error invalid-enum-value
      restartPolicy: Never  # warning suspicious-value
      ports:
        - {name: http, containerPort: 80, hostPort: 8080}
        - {name: http, containerPort: 81}  # error duplicate-item
        - {containerPort: 80}  # warning suspicious-value
        - {containerPort: 80, protocol: UDP, hostPort: 8080}
        - {containerPort: 70000}  # error out-of-range
        - {name: prometheus-metrics, containerPort: 9090}  # error invalid-name
      livenessProbe:
        httpGet: {port: htpp}  # warning suspicious-value
        successThreshold: 2  # error out-of-range
        periodSeconds: 0
      readinessProbe:
        tcpSocket: {port: "80"}  # error invalid-name
        terminationGracePeriodSeconds: 5  # error forbidden-field
      startupProbe: {periodSeconds: 5}  # error missing-field
      lifecycle:
        postStart: {sleep: {seconds: 0}}
        preStop: {sleep: {seconds: 31}}  # error out-of-range
    - name: proxy  # error duplicate-item
      image: proxy:1.0
      ports:
        - {name: http, containerPort: 90, hostPort: 8080}  # error duplicate-item
      resizePolicy:
        - {resourceName: disk, restartPolicy: NotRequired}  # error invalid-enum-value
    - name: imageless  # error missing-field
