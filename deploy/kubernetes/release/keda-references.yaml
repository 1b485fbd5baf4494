# Makes a ScaledObject follow its Deployment's name suffix.
nameReference:
  - kind: Deployment
    fieldSpecs: [{kind: ScaledObject, path: spec/scaleTargetRef/name}]
