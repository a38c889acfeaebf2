# What every pod has: settings, secrets, scratch space and no privileges.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Service links would add variables such as NEWSIFT_PORT, which look like settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: newsift
          env:
            - {name: NEWSIFT_CONFIG, value: /etc/newsift/newsift.toml}
          envFrom:
            - secretRef: {name: newsift-secrets}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/newsift, readOnly: true}
            - {name: scratch, mountPath: /var/cache/newsift, subPath: cache}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - {name: config, configMap: {name: newsift}}
        - {name: scratch, emptyDir: {}}
