apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  minReadySeconds: 900
  progressDeadlineSeconds: ${DEADLINE}
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels:
        app: ${APP}
    spec:
      terminationGracePeriodSeconds: ${GRACE}
      tolerations:
        - operator: ${OPERATOR}
      containers:
        - name: web
          image: ${IMAGE}
          imagePullPolicy: Sometimes  # error invalid-enum-value
          lifecycle: {preStop: {sleep: {seconds: 60}}}
          ports:
            - name: ${PORT_NAME}
              containerPort: ${PORT}
          livenessProbe: {httpGet: {port: http}}
          resources:
            requests: {example.com/gpu: 1}
            limits:
              example.com/gpu: ${GPUS}
          securityContext:
            privileged: ${PRIVILEGED}
          volumeMounts:
            - {name: data, mountPath: /data, mountPropagation: Bidirectional}
      volumes:
        - name: ${VOLUME}
