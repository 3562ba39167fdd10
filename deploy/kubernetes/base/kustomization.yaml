# One replica on one GPU, with the embedded store.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - stateful-set.yaml
  - service.yaml
  - ../../monitoring

labels:
  - pairs:
      app.kubernetes.io/name: warpline

configMapGenerator:
  - name: warpline-settings
    literals:
      - WARPLINE_API_KEYS_FILE=/etc/warpline/keys
      - WARPLINE_JSON_LOGS=true
      - WARPLINE_SHUTDOWN_GRACE=25s
