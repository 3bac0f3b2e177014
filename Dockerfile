FROM python:3.12-bookworm AS build
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheels /source

FROM python:3.12-slim-bookworm
RUN apt-get update \
 && apt-get install --yes --no-install-recommends chromium fontconfig fonts-dejavu-core fonts-liberation \
 && rm -rf /var/lib/apt/lists/*
COPY requirements/run.txt /wheels/run.txt
COPY --from=build /wheels /wheels
RUN pip install --no-cache-dir --no-deps -r /wheels/run.txt /wheels/*.whl \
 && useradd --create-home agentstore \
 && install -d -o agentstore /data
USER agentstore
ENV AGENTSTORE_HOME=/data DJANGO_SETTINGS_MODULE=marketplace.config.settings
# The sandbox's tools, and PostgreSQL's for `backup` and `restore`.
RUN python -c "from agents_runtime.sandbox import toolchain; toolchain.load()" \
 && python -c "from marketplace.stack import postgres; postgres.installed()"
