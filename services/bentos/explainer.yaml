service: dxlens_services.explainer.service:ExplainerService
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
