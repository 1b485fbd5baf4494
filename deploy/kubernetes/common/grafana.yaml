# It keeps nothing: all that it shows is provisioned. Reach it with `kubectl port-forward`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana}
spec:
  selector: {matchLabels: {role: grafana}}
  template:
    metadata: {labels: {role: grafana}}
    spec:
      securityContext: {runAsUser: 472, fsGroup: 472}
      containers:
        - name: grafana
          image: grafana/grafana:12.1.0
          env:
            - name: GF_SECURITY_ADMIN_PASSWORD
              valueFrom: {secretKeyRef: {name: dxlens, key: GRAFANA_PASSWORD}}
          readinessProbe: {httpGet: {path: /api/health, port: 3000}}
          livenessProbe: {httpGet: {path: /api/health, port: 3000}, initialDelaySeconds: 120}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {cpu: 1, memory: 1Gi}
          volumeMounts:
            - {name: config, mountPath: /etc/grafana}
            - {name: scratch, mountPath: /var/lib/grafana, subPath: data}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
        - name: config
          projected:
            sources:
              - configMap:
                  name: grafana
                  items:
                    - {key: grafana.ini, path: grafana.ini}
                    - {key: dxlens.yml, path: provisioning/dashboards/dxlens.yml}
                    - {key: prometheus.yml, path: provisioning/datasources/prometheus.yml}
              - configMap:
                  name: dashboards
                  items:
                    - {key: explanations.json, path: dashboards/explanations.json}
                    - {key: model-quality.json, path: dashboards/model-quality.json}
                    - {key: services.json, path: dashboards/services.json}
