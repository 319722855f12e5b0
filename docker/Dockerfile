# From the repository's root:
#   docker build -f docker/Dockerfile --target slim -t doclane:slim .
#   docker build -f docker/Dockerfile --target full -t doclane:full .
# The images hold no optional model for scans. To use those, run `doclane models pull` on /models.

FROM python:3.11-slim-bookworm AS build-slim
WORKDIR /src
COPY . .
RUN python -m venv /opt/doclane \
    && /opt/doclane/bin/pip install --no-cache-dir --constraint constraints.txt ".[otel]"

FROM build-slim AS build-full
RUN /opt/doclane/bin/pip install --no-cache-dir --constraint constraints.txt \
    ".[a2a,otel,speech,translate-local]"

FROM python:3.11-slim-bookworm AS base
# tini reaps what a killed pool child leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home doclane \
    && install -d -o doclane /data /models
ENV PATH=/opt/doclane/bin:$PATH \
    DOCLANE_STORE=/data \
    DOCLANE_MODEL_DIR=/models \
    ORT_DISABLE_TELEMETRY=1
EXPOSE 8000
ENTRYPOINT ["tini", "--", "doclane"]
CMD ["serve", "--host", "0.0.0.0"]

# With LibreOffice, fonts for translation, speech and local translation models.
FROM base AS full
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        fonts-crosextra-carlito fonts-dejavu-core fonts-liberation fonts-noto-cjk \
        libreoffice-calc libreoffice-impress libreoffice-math libreoffice-writer \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build-full /opt/doclane /opt/doclane
USER 10001

# Reads every document format.
FROM base AS slim
COPY --from=build-slim /opt/doclane /opt/doclane
USER 10001
