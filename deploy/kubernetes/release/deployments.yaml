# every-role.yaml adds the probes, limits and shared settings. The autoscalers set the replicas.
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  selector: {matchLabels: {role: gateway}}
  template:
    metadata: {labels: {role: gateway}}
    spec:
      containers:
        - name: dxlens
          image: dxlens
          args: [serve, gateway]
          env:
            - {name: DXLENS_FEATURIZER_ADDRESS, value: "featurizer:50051"}
            - {name: DXLENS_PDD_ADDRESS, value: "pdd:50051"}
            - {name: DXLENS_MULTIRESCNN_ADDRESS, value: "multirescnn:50051"}
            - {name: DXLENS_EXPLAINER_ADDRESS, value: "explainer:50051"}
            # The kubelet rotates it.
            - {name: DXLENS_AUDIT_LOG, value: /dev/stdout}
            - name: DXLENS_API_KEY
              valueFrom: {secretKeyRef: {name: dxlens, key: DXLENS_API_KEY}}
            - name: DXLENS_REVIEW_KEY
              valueFrom: {secretKeyRef: {name: dxlens, key: DXLENS_REVIEW_KEY, optional: true}}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: dxlens, key: POSTGRES_PASSWORD}}
            - name: DXLENS_DATABASE
              value: postgresql://dxlens:$(POSTGRES_PASSWORD)@postgres:5432/dxlens
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: featurizer}
spec:
  selector: {matchLabels: {role: featurizer}}
  template:
    metadata: {labels: {role: featurizer}}
    spec: {containers: [{name: dxlens, image: dxlens, args: [serve, featurizer]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pdd}
spec:
  selector: {matchLabels: {role: pdd}}
  template:
    metadata: {labels: {role: pdd}}
    spec: {containers: [{name: dxlens, image: dxlens, args: [serve, pdd]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: multirescnn}
spec:
  selector: {matchLabels: {role: multirescnn}}
  template:
    metadata: {labels: {role: multirescnn}}
    spec: {containers: [{name: dxlens, image: dxlens, args: [serve, multirescnn]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: explainer}
spec:
  selector: {matchLabels: {role: explainer}}
  template:
    metadata: {labels: {role: explainer}}
    spec: {containers: [{name: dxlens, image: dxlens, args: [serve, explainer]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  selector: {matchLabels: {role: worker}}
  template:
    metadata: {labels: {role: worker}}
    spec: {containers: [{name: dxlens, image: dxlens-worker, args: [serve, worker]}]}
