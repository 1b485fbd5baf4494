apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../release]
nameSuffix: -green
labels:
  - {pairs: {release: green}, includeSelectors: true}
images:
  - {name: dxlens, newName: registry.example.org/dxlens, newTag: model-2}
  - {name: dxlens-worker, newName: registry.example.org/dxlens-worker, newTag: model-2}
components: [../locked-down]
