# Replicas that share PostgreSQL, a bucket and a consumer group. KEDA sets their number.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../base
  - scaled-object.yaml
  - disruption-budget.yaml

labels:
  - pairs:
      app.kubernetes.io/name: warpline

configMapGenerator:
  - name: warpline-settings
    behavior: merge
    literals:
      - WARPLINE_DATABASE_URL=jdbc:postgresql://postgres.example.com:5432/warpline
      - WARPLINE_PAYLOADS=s3://example-bucket/warpline
      - WARPLINE_S3_REGION=us-east-1
      - KAFKA_BOOTSTRAP_SERVERS=kafka.example.com:9092
      - KAFKA_GROUP_ID=warpline
      - WARPLINE_KAFKA_JOBS_TOPIC=warpline.jobs

patches:
  - target: {kind: StatefulSet, name: warpline}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: warpline-credentials}}}
      # The volume now holds only copies of tensors, and compiled kernels.
      - {op: add, path: /spec/persistentVolumeClaimRetentionPolicy, value: {whenDeleted: Delete, whenScaled: Delete}}
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 40Gi}
