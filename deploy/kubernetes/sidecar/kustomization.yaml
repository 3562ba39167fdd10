# Runs a program of yours in Warpline's pod, where it shares memory with the service over a Unix socket.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: warpline-settings
    behavior: merge
    literals:
      - WARPLINE_SOCKET=/run/warpline/socket

patches:
  - target: {kind: StatefulSet, name: warpline}
    patch: |
      # Only the socket lies here. The memory is passed through it, so the containers need no common /dev/shm.
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: socket, emptyDir: {sizeLimit: 1Mi}}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: socket, mountPath: /run/warpline}
      - op: add
        path: /spec/template/spec/containers/-
        value:
          name: client
          image: warpline-client
          env:
            - {name: WARPLINE_URL, value: "unix:/run/warpline/socket"}
            - name: WARPLINE_KEY
              valueFrom:
                secretKeyRef: {name: warpline-client, key: key}
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            # Another user than the service's. The pod's group is what lets it connect.
            runAsUser: 10002
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: socket, mountPath: /run/warpline, readOnly: true}
