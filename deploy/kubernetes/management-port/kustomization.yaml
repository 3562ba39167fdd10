# For an image that was built with --build-arg MANAGEMENT_PORT=9000.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: {kind: StatefulSet, name: warpline}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: management, containerPort: 9000}}
      - {op: replace, path: /spec/template/spec/containers/0/startupProbe/httpGet/port, value: management}
      - {op: replace, path: /spec/template/spec/containers/0/livenessProbe/httpGet/port, value: management}
      - {op: replace, path: /spec/template/spec/containers/0/readinessProbe/httpGet/port, value: management}
  - target: {kind: Service, name: warpline}
    patch: |
      - {op: add, path: /spec/ports/-, value: {name: management, port: 9000, targetPort: management}}
  - target: {kind: ServiceMonitor, name: warpline}
    patch: |
      - {op: replace, path: /spec/endpoints/0/port, value: management}
      - {op: remove, path: /spec/endpoints/0/authorization}
