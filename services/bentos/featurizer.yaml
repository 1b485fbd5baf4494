service: dxlens_services.featurizer.service:FeaturizerService
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
