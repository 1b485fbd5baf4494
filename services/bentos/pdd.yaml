service: dxlens_services.pdd.service:PddService
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
