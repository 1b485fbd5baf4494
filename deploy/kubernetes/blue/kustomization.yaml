apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../release]
nameSuffix: -blue
labels:
  - {pairs: {release: blue}, includeSelectors: true}
images:
  - {name: dxlens, newName: registry.example.org/dxlens, newTag: model-1}
  - {name: dxlens-worker, newName: registry.example.org/dxlens-worker, newTag: model-1}
components: [../locked-down]
