apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: warpline
spec:
  # The dashboard and the alerts select job="warpline", whatever the Service is called.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: warpline
  endpoints:
    - port: http
      path: /q/metrics
      interval: 15s
      # Without the key, the series come summed over tenants and pipelines.
      authorization:
        credentials: {name: warpline-metrics, key: key}
