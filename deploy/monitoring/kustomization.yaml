# For the Prometheus operator, and for a Grafana that loads labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - service-monitor.yaml
  - alerts.yaml

configMapGenerator:
  - name: warpline-dashboard
    files:
      - warpline.json=dashboard.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
