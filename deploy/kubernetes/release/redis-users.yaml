# Jobs are kept in Redis, and so are the CDS Hooks tokens that any gateway has seen.
apiVersion: apps/v1
kind: Deployment
metadata: {name: redis-users}
spec:
  template:
    spec:
      containers:
        - name: dxlens
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: dxlens, key: REDIS_PASSWORD}}
            - {name: DXLENS_REDIS, value: "redis://:$(REDIS_PASSWORD)@redis:6379/0"}
