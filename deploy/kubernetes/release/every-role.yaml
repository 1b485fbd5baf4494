apiVersion: apps/v1
kind: Deployment
metadata: {name: every-role}
spec:
  strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}
  # An old pod stays until callers have found the new one: 30 s of DNS cache, 30 s of connection age.
  minReadySeconds: 60
  template:
    spec:
      securityContext: {runAsUser: 10001}
      terminationGracePeriodSeconds: 40
      containers:
        - name: dxlens
          env:
            - {name: DXLENS_HOST, value: 0.0.0.0}
            - {name: DXLENS_MODEL, value: /bundle}
            - {name: DXLENS_STATE, value: /tmp/state}
            - name: DXLENS_SECRET
              valueFrom: {secretKeyRef: {name: dxlens, key: DXLENS_SECRET}}
          # On a CPU other than the one that built the image, the start compiles the kernels again.
          startupProbe: {httpGet: {path: /livez, port: 8080}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /livez, port: 8080}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: 8080}, periodSeconds: 3, timeoutSeconds: 3}
          # Calls keep coming for a moment after a pod is told to go.
          lifecycle: {preStop: {exec: {command: [sleep, "10"]}}}
          # A role runs one process for each CPU of its limit.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 1, memory: 2Gi}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {sizeLimit: 1Gi}}]
