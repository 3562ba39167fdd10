global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - /prometheus/rules.yaml

scrape_configs:
  # The dashboard and the alerts select this name.
  - job_name: warpline
    metrics_path: /q/metrics
    authorization:
      credentials_file: /prometheus/metrics-key
    static_configs:
      - targets: ["warpline:8080"]
