# Nothing comes in unless a policy below allows it, and only DNS queries leave the namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway}
spec:
  podSelector: {matchLabels: {role: gateway}}
  ingress:
    - from: [{namespaceSelector: {matchLabels: {dxlens-caller: "true"}}}]
      ports: [{port: 8080}, {port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: inner-services}
spec:
  podSelector:
    matchExpressions: [{key: role, operator: In, values: [featurizer, pdd, multirescnn, explainer]}]
  ingress:
    - from: [{podSelector: {matchLabels: {role: gateway}}}]
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: redis}
spec:
  podSelector: {matchLabels: {role: redis}}
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: role, operator: In, values: [gateway, explainer, worker]}]
      ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres}
spec:
  podSelector: {matchLabels: {role: postgres}}
  ingress:
    - from: [{podSelector: {matchLabels: {role: gateway}}}]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics}
spec:
  podSelector: {matchExpressions: [{key: release, operator: Exists}]}
  ingress:
    - from: [{podSelector: {matchLabels: {role: prometheus}}}]
      ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: prometheus}
spec:
  podSelector: {matchLabels: {role: prometheus}}
  ingress:
    - from:
        - podSelector: {matchLabels: {role: grafana}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}
      ports: [{port: 9090}]
