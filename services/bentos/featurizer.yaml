service: dxlens_services.featurizer.service:FeaturizerService
include: [/pyproject.toml, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
