apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition  # warning missing-schema
metadata:
  name: shop
spec:
  schema:
    apiVersion: v1alpha1
    kind: Shop
    types:
      Port:
        number: integer | required=true maximum=65535
      Loop: '[]Loop'  # warning invalid-crd
    spec:
      title: string | required=true description="the \"big\" name" maxLength=8
      tier: string | enum="free, paid" default=free
      ports: '[]Port | maxItems=2'
      labels: map[string]string
      extra: object | default={"a":[1, 2]}
      loop: Loop
      count: integre  # warning invalid-crd
      share: float | minimum=0.5 default=0.25  # error out-of-range
