# A StatefulSet stops a pod before it starts its successor. So a data folder has one owner, and an update needs no spare GPU.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: warpline
spec:
  serviceName: warpline
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: warpline
  template:
    metadata:
      labels:
        app.kubernetes.io/name: warpline
    spec:
      # The preStop pause, WARPLINE_SHUTDOWN_GRACE, and ten seconds to close.
      terminationGracePeriodSeconds: 40
      # They would add KAFKA_* variables, which are read as settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: warpline
          image: warpline
          env:
            - name: WARPLINE_METRICS_KEY
              valueFrom:
                # Jobs do not need it, so a pod starts without it.
                secretKeyRef: {name: warpline-metrics, key: key, optional: true}
          envFrom:
            - configMapRef: {name: warpline-settings}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # Tensors in flight may pin half of the memory limit, so all of it is requested.
            requests: {cpu: "4", memory: 16Gi, nvidia.com/gpu: 1}
            limits: {memory: 16Gi, nvidia.com/gpu: 1}
          # The port opens only once the devices and the stored tensors are ready.
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every node has heard that the pod is leaving.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            # A whole folder, since a subPath would not follow changes to the keys.
            - {name: keys, mountPath: /etc/warpline, readOnly: true}
            # Native libraries are unpacked into these two.
            - {name: tmp, mountPath: /tmp}
            - {name: home, mountPath: /home/warpline}
      volumes:
        - name: keys
          secret: {secretName: warpline-keys}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
        - name: home
          emptyDir: {sizeLimit: 2Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          # One tenant's three default quotas of 32 GiB, and room for the database's log and the kernels.
          requests: {storage: 100Gi}
