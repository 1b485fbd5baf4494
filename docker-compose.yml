# Every service on one machine. docs/deployment.md has the variables to put in .env.
name: dxlens

x-locked-down: &locked-down
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [inner]
  logging: {driver: local}

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  target: serving
  additional_contexts:
    bundle: ${DXLENS_MODEL:?the folder of a bundle, such as ./shared/dxlens/demo}

x-settings: &settings
  DXLENS_HOST: 0.0.0.0
  DXLENS_HTTP_PORT: 8080
  DXLENS_GRPC_PORT: 50051
  DXLENS_MODEL: /bundle
  DXLENS_SECRET: ${DXLENS_SECRET:?make one with openssl rand -hex 32}

x-job-settings: &job-settings
  <<: *settings
  DXLENS_REDIS: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@redis:6379/0

x-dxlens: &dxlens
  <<: *locked-down
  build: *build
  environment: *settings
  init: true
  stop_grace_period: 30s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8080/readyz")
    interval: 10s
    timeout: 5s
    start_period: 2m

services:
  gateway:
    <<: *dxlens
    command: [serve, gateway]
    environment:
      <<: *settings
      DXLENS_API_KEY: ${DXLENS_API_KEY:?make one with openssl rand -hex 32}
      DXLENS_REVIEW_KEY: ${DXLENS_REVIEW_KEY:-}
      DXLENS_DATABASE: postgresql://dxlens:${POSTGRES_PASSWORD:?}@postgres:5432/dxlens
      # About 10 GB, or 60 million calls. Older lines are deleted.
      DXLENS_AUDIT_ROTATE_MB: 100
      DXLENS_AUDIT_KEEP: 100
      DXLENS_FEATURIZER_ADDRESS: featurizer:50051
      DXLENS_PDD_ADDRESS: pdd:50051
      DXLENS_MULTIRESCNN_ADDRESS: multirescnn:50051
      DXLENS_EXPLAINER_ADDRESS: explainer:50051
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    networks: [inner, outer, database]
    volumes: ["audit:/var/lib/dxlens"]
    depends_on: [featurizer, pdd, multirescnn, explainer, postgres]

  featurizer:
    <<: *dxlens
    command: [serve, featurizer]

  pdd:
    <<: *dxlens
    command: [serve, pdd]

  multirescnn:
    <<: *dxlens
    command: [serve, multirescnn]

  explainer:
    <<: *dxlens
    command: [serve, explainer]
    environment: *job-settings
    depends_on: [redis]

  worker:
    <<: *dxlens
    build: {<<: *build, target: worker}
    command: [serve, worker]
    environment: *job-settings
    deploy: {replicas: 2}
    depends_on: [redis]

  redis:
    <<: *locked-down
    image: redis:7.4-alpine
    user: redis
    command: >-
      redis-server --port 6379 --dir /data --requirepass "${REDIS_PASSWORD:?}"
      --appendonly yes --appendfsync always --save "" --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: ["jobs:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, -u, "redis://127.0.0.1:6379", ping]
      interval: 10s

  postgres:
    <<: *locked-down
    image: postgres:17-alpine
    user: postgres
    tmpfs: [/tmp, "/var/run/postgresql:uid=70,gid=70"]
    networks: [database]
    # By default, an error's log line can quote the row, which holds a note.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: dxlens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["reviews:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -d, "postgresql://dxlens@127.0.0.1:5432/dxlens"]
      interval: 10s
      start_period: 1m

  prometheus:
    <<: *locked-down
    image: prom/prometheus:v3.5.0
    user: nobody
    # Compose writes a secret from the environment into the container's own file system.
    read_only: false
    secrets: [dxlens-secret]
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 10s

  grafana:
    <<: *locked-down
    image: grafana/grafana:12.1.0
    user: "472"
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?make one with openssl rand -hex 32}
    ports: ["127.0.0.1:3000:3000"]
    networks: [inner, outer]
    volumes: ["./deploy/grafana:/etc/grafana:ro", "grafana:/var/lib/grafana"]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 1m
    depends_on: [prometheus]

networks:
  # Internal networks have no route out. Only the services that publish a port are on `outer`.
  inner: {internal: true}
  outer: {}
  database: {internal: true}

secrets:
  dxlens-secret: {environment: DXLENS_SECRET}

volumes: {audit: {}, jobs: {}, reviews: {}, metrics: {}, grafana: {}}
