apiVersion: v1
kind: Pod
metadata: {name: newest}
spec:
  hostNetwork: true
  hostnameOverride: shop.example.com  # error forbidden-field
  securityContext: {seLinuxChangePolicy: MountOption}
  initContainers:
    - name: migrate
      image: shop:1.0
      restartPolicy: Never
      resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]  # error invalid-value
  containers:
    - name: web
      image: shop:1.0
      restartPolicy: Never
      restartPolicyRules:
        - {action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}
        - {action: Restart}  # error missing-field
      env:
        - {name: A, valueFrom: {fileKeyRef: {key: A, path: env, volumeName: shared}}}
        - {name: B, valueFrom: {fileKeyRef: {key: B, path: env, volumeName: model}}}  # error invalid-value
  volumes:
    - {name: shared, emptyDir: {}}
    - {name: model, image: {reference: model:1.0}}
    - {name: blank, image: {}}  # error missing-field
    - name: identity
      projected:
        sources:
          - clusterTrustBundle: {signerName: example.com/ca, labelSelector: {}, path: ca.pem}
          - clusterTrustBundle: {signerName: ca, path: other.pem}  # error invalid-name
          - podCertificate: {signerName: example.com/ca, keyType: ED25519, keyPath: ca.pem}  # error duplicate-item
