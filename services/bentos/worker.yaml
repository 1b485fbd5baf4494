service: dxlens_services.explainer.worker_service:WorkerService
include: [/pyproject.toml, /constraints.txt, /README.md, /LICENSE, /NOTICE, /shared, /services, /training]
exclude: [__pycache__]
