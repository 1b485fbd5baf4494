apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dxlens
resources: [job.yaml]
components: [../locked-down]
images:
  - {name: dxlens, newName: registry.example.org/dxlens, newTag: model-1}
# The N of --shard I/N is the Job's number of completions.
replacements:
  - source: {kind: Job, fieldPath: spec.completions}
    targets:
      - select: {kind: Job}
        fieldPaths: [spec.template.spec.containers.0.args.2]
        options: {delimiter: /, index: 1}
