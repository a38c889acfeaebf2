apiVersion: v1
kind: Service
metadata: {name: newsift-pages}
spec:
  selector: {role: serve}
  ports:
    - {name: http, port: 8377, targetPort: http}
---
# One address for each pod, for Prometheus to find.
apiVersion: v1
kind: Service
metadata: {name: newsift-metrics}
spec:
  clusterIP: None
  ports:
    - {name: http, port: 8377, targetPort: http}
