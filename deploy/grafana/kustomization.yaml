apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: grafana
    files:
      - grafana.ini
      - provisioning/dashboards/dxlens.yml
      - provisioning/datasources/prometheus.yml
  - name: dashboards
    files:
      - dashboards/explanations.json
      - dashboards/model-quality.json
      - dashboards/services.json
