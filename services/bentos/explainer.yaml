service: dxlens_services.explainer.service:ExplainerService
include: [/pyproject.toml, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
