apiVersion: v1
kind: Namespace
metadata:
  name: dxlens
  labels: {pod-security.kubernetes.io/enforce: restricted}
