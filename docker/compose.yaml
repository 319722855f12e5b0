# DOCLANE_API_KEY=... docker compose -f docker/compose.yaml up --build
# Every port is published on loopback only. Change the passwords before you widen that.
name: doclane

x-doclane: &doclane
  image: doclane:full
  pull_policy: never # the api service alone builds it
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: [models:/models]
  depends_on:
    rabbitmq: { condition: service_healthy }
    s3: { condition: service_healthy }
  environment:
    DOCLANE_API_KEY: ${DOCLANE_API_KEY:?choose a key for callers}
    DOCLANE_CALLBACK_ALLOW: ${DOCLANE_CALLBACK_ALLOW:-loopback}
    DOCLANE_CLAIM_URL: ${DOCLANE_CLAIM_URL:-}
    DOCLANE_STORE: s3://documents
    DOCLANE_BROKER_URL: amqp://doclane:doclane@rabbitmq:5672/%2F
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: doclane
    AWS_SECRET_ACCESS_KEY: doclane-secret
    AWS_DEFAULT_REGION: us-east-1
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
    start_period: 30s

services:
  api:
    <<: *doclane
    build: { context: .., dockerfile: docker/Dockerfile, target: full }
    command: [serve, --no-sweep, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *doclane
    command: [worker, --queues, "light,model", --host, 0.0.0.0, --port, "8000"]
  heavy-worker:
    <<: *doclane
    command: [worker, --queues, heavy, --concurrency, "1", --host, 0.0.0.0, --port, "8000"]
    deploy: { replicas: 2 }
  sweeper:
    <<: *doclane
    command: [sweep, --host, 0.0.0.0, --port, "8000"]

  rabbitmq:
    image: rabbitmq:4.2
    hostname: rabbitmq # its data is kept under this name
    restart: unless-stopped
    environment: { RABBITMQ_DEFAULT_USER: doclane, RABBITMQ_DEFAULT_PASS: doclane }
    ports: ["127.0.0.1:5672:5672"]
    volumes: [rabbitmq:/var/lib/rabbitmq]
    healthcheck:
      test: [CMD, gosu, rabbitmq, rabbitmq-diagnostics, -q, check_port_connectivity]
      interval: 10s
      start_period: 60s
  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -s3, -master.telemetry=false, -volume.max=0, -master.volumeSizeLimitMB=1024]
    environment: { AWS_ACCESS_KEY_ID: doclane, AWS_SECRET_ACCESS_KEY: doclane-secret }
    ports: ["127.0.0.1:8333:8333"]
    volumes: [s3:/data]
    healthcheck:
      test: [CMD, wget, -qO-, "http://s3:8333/healthz"]
      interval: 5s
      start_period: 30s

volumes: { models: {}, rabbitmq: {}, s3: {} }
