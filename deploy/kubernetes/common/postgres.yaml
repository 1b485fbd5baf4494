# It holds the worklist, with its notes. Only gateways may reach it.
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec: {selector: {role: postgres}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector: {matchLabels: {role: postgres}}
  template:
    metadata: {labels: {role: postgres}}
    spec:
      securityContext: {runAsUser: 70, fsGroup: 70}
      containers:
        - name: postgres
          image: postgres:17-alpine
          # By default, an error's log line can quote the row, which holds a note.
          args: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
          env:
            - {name: POSTGRES_USER, value: dxlens}
            # A volume's root is not empty and not ours, and initdb needs both.
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: dxlens, key: POSTGRES_PASSWORD}}
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, dxlens]}
            timeoutSeconds: 5
          livenessProbe: {tcpSocket: {port: 5432}, initialDelaySeconds: 60}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: 1, memory: 1Gi}
          volumeMounts:
            - {name: reviews, mountPath: /var/lib/postgresql/data}
            - {name: scratch, mountPath: /var/run/postgresql, subPath: run}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes: [{name: scratch, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: reviews}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
