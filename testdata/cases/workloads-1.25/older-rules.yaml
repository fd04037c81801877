apiVersion: v1
kind: Pod
metadata: {name: older}
spec:
  hostUsers: false
  hostNetwork: true
  securityContext:
    sysctls: [{name: net.core.somaxconn, value: "1"}]
  dnsConfig:
    searches: [a, b, c, d, e, f, g]  # error limit-exceeded
  containers:
    - name: web
      image: shop:1.0
      securityContext: {procMount: Unread}
      env:
        - {name: 1 odd name}  # error invalid-name
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: stored-but-stuck}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: db:1.0
          volumeMounts: [{name: data, mountPath: /data}]  # warning undefined-name
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: zoned}
spec:
  schedule: CRON_TZ=Europe/Paris 0 0 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: task, image: shop:1.0}]
