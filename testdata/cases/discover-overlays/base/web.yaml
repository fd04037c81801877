# The overlay supplies the selector, the image, the volume and the pull policy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          imagePullPolicy: REPLACE
          volumeMounts:
            - {name: data, mountPath: /data}
          ports:
            - containerPort: 0  # error out-of-range
