# For clusters where NVIDIA's container runtime is not the default one.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: {kind: StatefulSet, name: warpline}
    patch: |
      - {op: add, path: /spec/template/spec/runtimeClassName, value: nvidia}
