apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: warpline
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: warpline}
  # HTTP has no lag to scale on, and must be answered while one replica restarts.
  minReplicaCount: 2
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change moves partitions, and a new replica has tensors to fetch and kernels to compile.
        scaleUp:
          stabilizationWindowSeconds: 60
        scaleDown:
          stabilizationWindowSeconds: 600
          policies:
            - {type: Pods, value: 1, periodSeconds: 120}
  triggers:
    - type: kafka
      metadata:
        # KEDA reads these from the container, so that it watches what the service consumes.
        bootstrapServersFromEnv: KAFKA_BOOTSTRAP_SERVERS
        consumerGroupFromEnv: KAFKA_GROUP_ID
        topicFromEnv: WARPLINE_KAFKA_JOBS_TOPIC
        offsetResetPolicy: earliest
        # Records for each replica.
        lagThreshold: "10000"
