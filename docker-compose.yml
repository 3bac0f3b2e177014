# The same processes as `agentstore up`, one to a container. See docs/operating.md.
name: agentstore

x-store: &store
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  volumes: [data:/data]
  environment:
    DATABASE_URL: postgresql://agentstore:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/agentstore
    REDIS_URL: redis://valkey
    AGENTSTORE_SECRET_KEY: ${AGENTSTORE_SECRET_KEY:?set it to 50 random characters}
    AGENTSTORE_MODEL: ${AGENTSTORE_MODEL:?name a model}
    AGENTSTORE_MODEL_URL: ${AGENTSTORE_MODEL_URL:?give its OpenAI-compatible base URL}
    AGENTSTORE_MODEL_PRICE: ${AGENTSTORE_MODEL_PRICE:?give IN,OUT in dollars per million tokens}
    AGENTSTORE_MODEL_KEY: ${AGENTSTORE_MODEL_KEY:-}
    AGENTSTORE_MODEL_CONTEXT: ${AGENTSTORE_MODEL_CONTEXT:-}
    AGENTSTORE_VAULT_KEY: ${AGENTSTORE_VAULT_KEY:-}  # and add here each key_setting of tools.yaml
    AGENTSTORE_MODE: ${AGENTSTORE_MODE:-}
    AGENTSTORE_URL: ${AGENTSTORE_URL:-}
    STRIPE_SECRET_KEY: ${STRIPE_SECRET_KEY:-}  # with none, payments are off: only `up` starts the fake
    STRIPE_WEBHOOK_SECRET: ${STRIPE_WEBHOOK_SECRET:-}
    AGENTSTORE_MAIL_URL: ${AGENTSTORE_MAIL_URL:-}
    AGENTSTORE_MAIL_FROM: ${AGENTSTORE_MAIL_FROM:-}
    AGENTSTORE_EMBEDDER: ${AGENTSTORE_EMBEDDER:-}
    AGENTSTORE_PYTHON_PACKAGES: ${AGENTSTORE_PYTHON_PACKAGES:-}
    AGENTSTORE_NODE_PACKAGES: ${AGENTSTORE_NODE_PACKAGES:-}
  depends_on:
    prepare: {condition: service_completed_successfully}
    valkey: {condition: service_healthy}

# Docker's default profiles forbid the user namespace and the fresh /proc that bubblewrap needs.
x-for-bubblewrap: &for-bubblewrap [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

services:
  prepare:
    <<: *store
    command: python -m django prepare_store
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *store
    command: uvicorn marketplace.config.asgi:application --host 0.0.0.0 --lifespan off --ws-max-size 4096
    ports: ["127.0.0.1:8000:8000"]
    security_opt: *for-bubblewrap  # previews run here
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *store
    command: celery -A marketplace.config.celery worker --without-gossip --without-mingle --without-heartbeat
    security_opt: *for-bubblewrap

  scheduler:
    <<: *store
    command: celery -A marketplace.config.celery beat -S celery.beat:Scheduler

  postgres:
    image: pgvector/pgvector:pg18-trixie
    restart: unless-stopped
    environment:
      POSTGRES_USER: agentstore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, agentstore]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 2s

volumes:
  data:
  postgres:
