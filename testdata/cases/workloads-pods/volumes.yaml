apiVersion: v1
kind: Pod
metadata:
  name: volumes
spec:
  serviceAccountName: shop
  containers:
    - name: web
      image: shop:1.0
      volumeMounts:
        - {name: scratch, mountPath: /a}
        - {name: scratch, mountPath: /a}  # error duplicate-item
        - {name: scrach, mountPath: /b}  # error undefined-name
        - {name: scratch, mountPath: /c, subPath: ../up}  # error invalid-value
        - {name: scratch, mountPath: /d, subPath: a, subPathExpr: b}  # error conflicting-fields
        - {name: scratch, mountPath: /e, mountPropagation: Bidirectional}  # error invalid-value
        - {name: scratch, mountPath: /f, recursiveReadOnly: Enabled}  # error invalid-value
        - {name: model, mountPath: /g, subPath: /dropped/unread}
      volumeDevices:
        - {name: block, devicePath: /dev/a}
        - {name: plain, devicePath: /dev/b}  # error invalid-value
  volumes:
    - {name: scratch}
    - {name: plain, emptyDir: {medium: Anything}}
    - {name: plain, emptyDir: {}}  # error duplicate-item
    - {name: block, persistentVolumeClaim: {claimName: block}}
    - {name: model, image: {reference: model:1.0}}  # warning suspicious-value
    - {name: both, emptyDir: {}, hostPath: {path: /tmp}}  # error conflicting-fields
    - {name: octal, secret: {secretName: shop, defaultMode: 0644}}
    - {name: decimal, secret: {secretName: shop, defaultMode: 644}}  # error out-of-range
    - {name: keys, configMap: {name: shop, items: [{key: a, path: /a}]}}  # error invalid-value
    - {name: fields, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}}  # error invalid-enum-value
    - name: projected
      projected:
        sources:
          - secret: {name: shop, items: [{key: a, path: a}]}
          - configMap: {name: shop, items: [{key: a, path: a}]}  # error duplicate-item
          - serviceAccountToken: {path: a, expirationSeconds: 60}  # error out-of-range
    - name: cache
      ephemeral:
        volumeClaimTemplate:
          metadata: {name: cache}  # error forbidden-field
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - {name: nfs, nfs: {server: files, path: exports}}  # error invalid-value
    - {name: iscsi, iscsi: {targetPortal: san, iqn: disk, lun: 0}}  # error invalid-format
    - {name: fc, fc: {targetWWNs: [a]}}  # error missing-field
    - {name: azure, azureDisk: {diskName: a, diskURI: /subscriptions/a}}  # error invalid-value
    - {name: csi, csi: {driver: not a name}}  # error invalid-name
    - {name: rbd, rbd: {image: a}}  # error missing-field
    - {name: quobyte, quobyte: {registry: host, volume: a}}  # error invalid-value
    - {name: flex, flexVolume: {driver: a, options: {kubernetes.io/a: b}}}  # error invalid-name
