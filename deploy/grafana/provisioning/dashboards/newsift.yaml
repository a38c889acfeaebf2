apiVersion: 1
providers:
  - name: newsift
    folder: newsift
    type: file
    options: {path: /etc/grafana/dashboards}
