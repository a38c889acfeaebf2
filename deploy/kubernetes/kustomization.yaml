# Apply with `kubectl apply -k deploy/kubernetes`. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [workloads.yaml, services.yaml]

images:
  - {name: newsift, newName: newsift, newTag: 0.2.0}
  - {name: newsift-gpu, newName: newsift, newTag: 0.2.0-gpu}

configMapGenerator:
  - name: newsift
    files: [newsift.toml]

labels:
  - pairs: {app.kubernetes.io/name: newsift}
    includeSelectors: true

patches:
  - {path: every-pod.yaml, target: {kind: Deployment|Job}}
  - {path: probes.yaml, target: {kind: Deployment}}
