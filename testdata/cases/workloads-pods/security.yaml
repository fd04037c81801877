apiVersion: v1
kind: Pod
metadata:
  name: security
  annotations:
    container.apparmor.security.beta.kubernetes.io/wbe: unconfined  # error undefined-name
    container.seccomp.security.alpha.kubernetes.io/web: unconfined  # error conflicting-fields
    controller.kubernetes.io/pod-deletion-cost: high  # error invalid-value
spec:
  hostNetwork: true
  hostPID: true
  shareProcessNamespace: true  # error forbidden-field
  securityContext:
    runAsUser: -1  # error out-of-range
    seLinuxChangePolicy: MountOption  # error invalid-enum-value
    seccompProfile: {type: Localhost}  # error missing-field
    sysctls:
      - {name: kernel/shmmax, value: "1"}
      - {name: net.core.somaxconn, value: "1"}  # error invalid-value
      - {name: Kernel.Sem, value: "1"}  # error invalid-name
  containers:
    - name: web
      image: shop:1.0
      ports:
        - {containerPort: 80, hostPort: 8080}  # error invalid-value
      securityContext:
        privileged: true
        allowPrivilegeEscalation: false  # error invalid-value
        procMount: Unmasked  # error invalid-value
        seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Pod
metadata:
  name: windows
spec:
  os: {name: windows}
  hostNetwork: false  # error invalid-value
  securityContext:
    runAsUser: 1000  # error forbidden-field
    windowsOptions:
      hostProcess: true
      runAsUserName: NT AUTHORITY\SYSTEM
  containers:
    - name: web
      image: shop:1.0
      securityContext:
        windowsOptions:
          hostProcess: false  # error invalid-value
          runAsUserName: me@example.com  # error invalid-name
---
apiVersion: v1
kind: Pod
metadata:
  name: two-causes
spec:
  containers:
    - name: web
      image: shop:1.0
      securityContext:
        privileged: true
        capabilities: {add: [CAP_SYS_ADMIN]}
        allowPrivilegeEscalation: false  # error invalid-value, error invalid-value
