apiVersion: v1
kind: ConfigMap
metadata:
{% if named %}
  name: {{ name }}
{% endif %}
