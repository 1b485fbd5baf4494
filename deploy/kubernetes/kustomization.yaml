# A first installation. A new model or version then goes out as green: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [common, blue]
