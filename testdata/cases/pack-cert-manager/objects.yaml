apiVersion: cert-manager.io/v1
kind: Certificate  # warning missing-schema
metadata: {name: fine}
spec:
  secretName: fine-tls
  commonName: ""
  dnsNames: [shop.example.com]
  duration: 2160h
  renewBefore: ${RENEW_BEFORE}
  privateKey: {algorithm: ECDSA, size: 384}
  issuerRef: {name: ca, kind: StepIssuer, group: step.example.com}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: broken}
spec:  # error missing-field
  secretName: Shop_TLS  # error invalid-format
  dnsNames: []
  duration: 90d  # error invalid-format
  privateKey:
    size: 256  # error invalid-value
  issuerRef:
    name: ca
    kind: Clusterissuer  # error invalid-enum-value
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: late}
spec:
  secretName: late
  commonName: a-service-with-a-very-long-name.in-a-namespace-with-a-long-name.svc  # error invalid-value
  renewBefore: 2160h  # error invalid-value
  issuerRef: {name: ca}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: acme}
spec:
  acme:
    server: https://acme.example.com
    privateKeySecretRef: {name: account}
    solvers:
      - http01:
          ingress:
            class: nginx
            ingressClassName: nginx  # error conflicting-fields
      - dns01:
          cloudflare:
            apiTokenSecretRef: {name: token}  # error missing-field
      - selector: {}  # error missing-field
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: left-null}
spec:  # error missing-field
  selfSigned:
