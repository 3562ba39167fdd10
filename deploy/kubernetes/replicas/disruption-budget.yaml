apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: warpline
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: warpline
