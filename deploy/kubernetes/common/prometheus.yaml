apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec: {selector: {role: prometheus}, ports: [{port: 9090}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: prometheus}
spec:
  serviceName: prometheus
  selector: {matchLabels: {role: prometheus}}
  template:
    metadata: {labels: {role: prometheus}}
    spec:
      securityContext: {runAsUser: 65534, fsGroup: 65534}
      containers:
        - name: prometheus
          image: prom/prometheus:v3.5.0
          args:
            - --config.file=/etc/prometheus/prometheus.yml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.size=8GB
          readinessProbe: {httpGet: {path: /-/ready, port: 9090}}
          livenessProbe: {httpGet: {path: /-/healthy, port: 9090}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: 1, memory: 2Gi}
          volumeMounts:
            - {name: config, mountPath: /etc/prometheus}
            - {name: secret, mountPath: /run/secrets}
            - {name: metrics, mountPath: /prometheus}
      volumes:
        - {name: config, configMap: {name: prometheus}}
        - name: secret
          secret: {secretName: dxlens, items: [{key: DXLENS_SECRET, path: dxlens-secret}]}
  volumeClaimTemplates:
    - metadata: {name: metrics}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
