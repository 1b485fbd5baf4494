service: dxlens_services.gateway.service:GatewayService
include: [/pyproject.toml, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
