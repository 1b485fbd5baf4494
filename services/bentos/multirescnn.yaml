service: dxlens_services.multirescnn.service:MultiResCnnService
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
