# The same processes as `agentstore up`, one to a container. See docs/deploying.md.
name: agentstore

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-store: &store
  <<: *confined
  build: .
  init: true
  volumes: [data:/data]  # the keys, models.yaml and tools.yaml
  env_file: [{path: .env, required: false}]  # for any other setting
  environment:
    DATABASE_URL: postgresql://agentstore:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/agentstore
    REDIS_URL: redis://valkey
    AGENTSTORE_S3_URL: http://files:8333/agentstore
    AGENTSTORE_S3_KEY_ID: agentstore
    AGENTSTORE_S3_SECRET: ${AGENTSTORE_S3_SECRET:?set it to letters and digits}
    AGENTSTORE_SECRET_KEY: ${AGENTSTORE_SECRET_KEY:?set it to 50 random characters}
    AGENTSTORE_MODEL: ${AGENTSTORE_MODEL:?name a model}
    AGENTSTORE_MODEL_URL: ${AGENTSTORE_MODEL_URL:?give its OpenAI-compatible base URL}
    AGENTSTORE_MODEL_PRICE: ${AGENTSTORE_MODEL_PRICE:?give IN,OUT in dollars per million tokens}
    AGENTSTORE_MODEL_KEY: ${AGENTSTORE_MODEL_KEY:-}
    AGENTSTORE_MODEL_CONTEXT: ${AGENTSTORE_MODEL_CONTEXT:-}
    AGENTSTORE_VAULT_KEY: ${AGENTSTORE_VAULT_KEY:-}
    AGENTSTORE_MODE: ${AGENTSTORE_MODE:-}
    AGENTSTORE_URL: ${AGENTSTORE_URL:-}
    STRIPE_SECRET_KEY: ${STRIPE_SECRET_KEY:-}  # with none, payments are off: only `up` starts the fake
    STRIPE_WEBHOOK_SECRET: ${STRIPE_WEBHOOK_SECRET:-}
    AGENTSTORE_MAIL_URL: ${AGENTSTORE_MAIL_URL:-}
    AGENTSTORE_MAIL_FROM: ${AGENTSTORE_MAIL_FROM:-}
    AGENTSTORE_EMBEDDER: ${AGENTSTORE_EMBEDDER:-}
    AGENTSTORE_PYTHON_PACKAGES: ${AGENTSTORE_PYTHON_PACKAGES:-}
    AGENTSTORE_NODE_PACKAGES: ${AGENTSTORE_NODE_PACKAGES:-}
    AGENTSTORE_PULSE_FILE: /tmp/pulse
    CELERY_SKIP_CHECKS: "1"
    # The proxy's requests arrive from Docker's own network, and sign-in is throttled by the address that it gives.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  depends_on:
    prepare: {condition: service_completed_successfully}
    valkey: {condition: service_healthy}

# Docker's defaults forbid the user namespace, the mounts and the fresh /proc that bubblewrap needs. It needs no capability.
x-for-bubblewrap: &for-bubblewrap
  - no-new-privileges:true
  - seccomp=./seccomp.json
  - apparmor=unconfined
  - systempaths=unconfined

x-has-a-pulse: &has-a-pulse
  test: [CMD-SHELL, 'test -n "$$(find "$$AGENTSTORE_PULSE_FILE" -mmin -1)"']
  start_period: 60s

services:
  prepare:
    <<: *store
    command: python -m django prepare_store
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      files: {condition: service_healthy}

  web:
    <<: *store
    command: >-
      python -m uvicorn marketplace.config.asgi:application --host 0.0.0.0 --port 8000 --lifespan off
      --ws-max-size 4096 --ws-per-message-deflate false --timeout-graceful-shutdown 5
    ports: ["127.0.0.1:8000:8000"]
    security_opt: *for-bubblewrap  # previews run here
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *store
    command: >-
      python -m celery -A marketplace.config.celery --quiet worker --without-gossip --without-mingle --without-heartbeat
      --queues=celery
    security_opt: *for-bubblewrap
    stop_grace_period: 70s  # AGENTSTORE_DRAIN_S, and time to hand back what is left
    healthcheck: *has-a-pulse

  scheduler:
    <<: *store
    command: >-
      python -m celery -A marketplace.config.celery --quiet worker --without-gossip --without-mingle --without-heartbeat
      --queues=chores --beat --scheduler=celery.beat:Scheduler
    healthcheck: *has-a-pulse

  postgres:
    <<: *confined
    image: pgvector/pgvector:pg18-trixie
    user: postgres
    environment:
      POSTGRES_USER: agentstore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, agentstore]
      interval: 2s
      retries: 30

  valkey:
    <<: *confined
    image: valkey/valkey:9
    user: valkey
    command: [valkey-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

  files:
    <<: *confined
    image: chrislusf/seaweedfs:4.18
    cap_add: [CHOWN, SETGID, SETUID]  # for its entry point to give up root
    # Its other ports ask no password, so they stay on its own loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -master.volumeSizeLimitMB=1024 -volume.max=0 -volume.preStopSeconds=0
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0 -s3.iam=false
    environment:
      AWS_ACCESS_KEY_ID: agentstore
      AWS_SECRET_ACCESS_KEY: ${AGENTSTORE_S3_SECRET:?set it to letters and digits}
    volumes: [files:/data]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 60

volumes:
  data:
  files:
  postgres:
