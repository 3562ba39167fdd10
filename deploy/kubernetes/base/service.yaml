apiVersion: v1
kind: Service
metadata:
  name: warpline
spec:
  selector:
    app.kubernetes.io/name: warpline
  ports:
    - {name: http, port: 8080, targetPort: http}
