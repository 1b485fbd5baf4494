service: dxlens_services.explainer.worker_service:WorkerService
include: [/pyproject.toml, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
