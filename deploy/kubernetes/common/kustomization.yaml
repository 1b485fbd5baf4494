# What outlives a release: addresses, network policies, Redis, PostgreSQL and monitoring.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dxlens
resources:
  - namespace.yaml
  - services.yaml
  - network-policies.yaml
  - redis.yaml
  - postgres.yaml
  - prometheus.yaml
  - grafana.yaml
  - ../../prometheus
  - ../../grafana
components: [../locked-down]
