apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule  # warning missing-schema
metadata: {name: orders}
spec:
  groups:
    - name: orders
      rules:
        - alert: Slow
          expr: rate(sum(latency)[5m]) > 1  # warning invalid-format
          annotations:
            summary: "{{ $lables.pod }} is slow"  # warning invalid-format
            description: "{{ $labels.pod }} takes {{ $value | humanizeDuration }}"
        - record: orders:rate5m
          expr: 1
          for: 5m  # warning invalid-value
        - alert: FromLogs
          expr: count_over_time({app="shop"} |= "panic" [5m]) > 0
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: orders}
spec:
  endpoints:
    - interval: 10s
      scrapeTimeout: 30s  # warning invalid-value
      relabelings:
        - sourceLabels: [pod]  # warning missing-field
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata: {name: team}
spec:
  receivers: [{name: pager}]
  route:
    receiver: pager
    routes:
      - routes:
          - receiver: pagre  # warning undefined-name
