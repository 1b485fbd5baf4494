apiVersion: 1
providers:
  - name: dxlens
    folder: dxlens
    type: file
    options: {path: /etc/grafana/dashboards}
