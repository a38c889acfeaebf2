apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: newsift
          ports:
            - {name: http, containerPort: 8377}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 5
            failureThreshold: 120
          # The port alone, so that pages and metrics stay reachable while Kafka is away.
          readinessProbe:
            tcpSocket: {port: http}
          # /healthz also fails while Kafka is away, so a restart waits five minutes.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 10
