# All that holds one model. blue and green are two copies of it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dxlens
resources: [deployments.yaml, autoscaling.yaml, disruption-budgets.yaml]
configurations: [keda-references.yaml]
patches:
  - {path: every-role.yaml, target: {kind: Deployment}}
  - {path: redis-users.yaml, target: {kind: Deployment, name: gateway|explainer|worker}}
