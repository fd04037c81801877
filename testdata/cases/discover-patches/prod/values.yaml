apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: -1  # error out-of-range
  template:
    spec:
      containers:
        - name: web
          imagePullPolicy: Sometimes  # error invalid-enum-value
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: cache, mountPath: /cache}  # error undefined-name
