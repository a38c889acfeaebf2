# every-pod.yaml and probes.yaml add what these share.
apiVersion: batch/v1
kind: Job
metadata: {name: newsift-init}
spec:
  # A job cannot be changed, so it makes way for the next apply. Running it again does no harm.
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: newsift
          image: newsift
          args: [kafka, init, --wait, "120"]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: newsift-crawl}
spec:
  replicas: 1
  selector:
    matchLabels: {role: crawl}
  template:
    metadata:
      labels: {role: crawl}
    spec:
      containers:
        - name: newsift
          image: newsift
          args: [kafka, crawl, --listen, "0.0.0.0:8377"]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: newsift-relevance}
spec:
  replicas: 1
  selector:
    matchLabels: {role: relevance}
  template:
    metadata:
      labels: {role: relevance}
    spec:
      containers:
        - name: newsift
          image: newsift
          args: [kafka, relevance, --listen, "0.0.0.0:8377"]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: newsift-novelty}
spec:
  replicas: 1
  # The new pod could not start while the old one holds the only GPU.
  strategy: {type: Recreate}
  selector:
    matchLabels: {role: novelty}
  template:
    metadata:
      labels: {role: novelty}
    spec:
      containers:
        - name: newsift
          image: newsift-gpu
          args: [kafka, novelty, --listen, "0.0.0.0:8377", --device, cuda]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
          volumeMounts:
            - {name: state, mountPath: /var/lib/newsift}
      volumes:
        # A cache of memory-changelog.
        - {name: state, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: newsift-serve}
spec:
  replicas: 1
  # One process at a time may write the state, and a second would send every webhook again.
  strategy: {type: Recreate}
  selector:
    matchLabels: {role: serve}
  template:
    metadata:
      labels: {role: serve}
    spec:
      containers:
        - name: newsift
          image: newsift
          args: [kafka, serve, --listen, "0.0.0.0:8377"]
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/newsift}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: newsift-pages}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: newsift-pages}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
