apiVersion: batch/v1
kind: Job
metadata: {name: new-image}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: task
          image: shop:1.0
---
apiVersion: batch/v1
kind: Job
metadata: {name: suspended}
spec:
  suspend: true
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: shop:1.0}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: elastic}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: batch
      containers: [{name: task, image: shop:1.0}]
