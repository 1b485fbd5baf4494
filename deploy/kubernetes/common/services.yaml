# For callers. It balances connections, which the gateway renews every 30 s.
apiVersion: v1
kind: Service
metadata: {name: dxlens}
spec:
  selector: {role: gateway}
  ports:
    - {name: http, port: 8080, appProtocol: http}
    - {name: grpc, port: 50051, appProtocol: kubernetes.io/h2c}
---
# The rest are headless: a name resolves to every ready replica, of both releases. gRPC clients
# balance each call over them, and Prometheus scrapes them all.
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec: {clusterIP: None, selector: {role: gateway}, ports: [{name: grpc, port: 50051}]}
---
apiVersion: v1
kind: Service
metadata: {name: featurizer}
spec: {clusterIP: None, selector: {role: featurizer}, ports: [{name: grpc, port: 50051}]}
---
apiVersion: v1
kind: Service
metadata: {name: pdd}
spec: {clusterIP: None, selector: {role: pdd}, ports: [{name: grpc, port: 50051}]}
---
apiVersion: v1
kind: Service
metadata: {name: multirescnn}
spec: {clusterIP: None, selector: {role: multirescnn}, ports: [{name: grpc, port: 50051}]}
---
apiVersion: v1
kind: Service
metadata: {name: explainer}
spec: {clusterIP: None, selector: {role: explainer}, ports: [{name: grpc, port: 50051}]}
---
apiVersion: v1
kind: Service
metadata: {name: worker}
spec: {clusterIP: None, selector: {role: worker}, ports: [{name: http, port: 8080}]}
