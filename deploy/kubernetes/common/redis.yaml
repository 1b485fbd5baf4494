apiVersion: v1
kind: Service
metadata: {name: redis}
spec: {selector: {role: redis}, ports: [{port: 6379}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: redis}
spec:
  serviceName: redis
  selector: {matchLabels: {role: redis}}
  template:
    metadata: {labels: {role: redis}}
    spec:
      securityContext: {runAsUser: 999, fsGroup: 999}
      containers:
        - name: redis
          image: redis:7.4-alpine
          command: [redis-server]
          args: [--dir, /data, --requirepass, $(REDISCLI_AUTH), --save, "",
                 --appendonly, "yes", --appendfsync, always,
                 --maxmemory, 1gb, --maxmemory-policy, noeviction]
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: dxlens, key: REDIS_PASSWORD}}
          readinessProbe: {exec: {command: [redis-cli, -e, ping]}, timeoutSeconds: 5}
          livenessProbe: {tcpSocket: {port: 6379}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            # Rewriting the append-only file can take as much again as the data.
            limits: {cpu: 1, memory: 2Gi}
          volumeMounts: [{name: jobs, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: jobs}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
