apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: upper-case}
spec:
  cidrs: ["2001:DB8::/64"]  # error invalid-value
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: canonical}
spec:
  cidrs: ["2001:db8::/64", 192.0.2.0/24]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web}
addressType: IPv6
endpoints:
  - addresses: ["2001:db8::1"]
  - addresses: ["2001:db8:0::2"]  # error invalid-value
---
apiVersion: resource.k8s.io/v1alpha3  # warning unknown-api
kind: DeviceTaintRule
metadata: {name: broken}
spec:
  deviceSelector:
    pool: A B  # error invalid-value
    deviceClassName: A B  # error invalid-name
    selectors:
      - cel: {expression: "1 +"}  # error invalid-cel
  taint: {key: example.com/broken, effect: NoSchedule}
