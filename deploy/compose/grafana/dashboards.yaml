apiVersion: 1
providers:
  - name: warpline
    type: file
    options:
      path: /etc/grafana/dashboards
