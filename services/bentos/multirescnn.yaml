service: dxlens_services.multirescnn.service:MultiResCnnService
include: [/pyproject.toml, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
