apiVersion: batch/v1
kind: Job
metadata: {name: new-image}
spec:
  parallelism: 3
  template:
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      containers:
        - name: task
          image: shop:2.0  # error immutable-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: suspended}
spec:
  suspend: true
  completions: 3  # error immutable-field
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {pool: batch}
      containers: [{name: task, image: shop:1.0}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: elastic}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: shop:1.0}]
