# The image of a project that names none. Toyon builds it on first use.
ARG BASE=node:24-bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates curl g++ git make procps python3 python3-pip python3-venv \
 && rm -rf /var/lib/apt/lists/*
