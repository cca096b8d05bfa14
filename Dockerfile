ARG RUST=rust:1-slim-trixie
# Debian, with Node in /usr/local. A recent one, so that a binary built on a recent distribution runs on it.
ARG BASE=node:24-trixie-slim

FROM ${BASE} AS node

FROM ${RUST} AS build
# The server's build script builds the web app.
COPY --from=node /usr/local /usr/local
WORKDIR /source
COPY . .
RUN cargo build --release --locked && mv target/release/toyon /toyon

# An installed Toyon builds this stage alone, around its own binary, so it takes nothing else from those above.
FROM ${BASE}
# More Debian packages. Workers that run under bubblewrap see this image's /usr.
ARG PACKAGES=""
# Mounted projects belong to somebody else, whom git would otherwise refuse to trust.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates curl git openssh-client tzdata ${PACKAGES} \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && git config --system safe.directory '*'
COPY --from=build /toyon /usr/local/bin/toyon
RUN toyon --version
ENV TOYON_HOME=/data TOYON_LISTEN=0.0.0.0 TOYON_UPDATES=off
EXPOSE 4141
# It saves the chats and removes the workers, which SIGTERM would leave running.
STOPSIGNAL SIGINT
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD curl -fsS --noproxy '*' "http://127.0.0.1:${TOYON_PORT:-4141}/healthz" || exit 1
ENTRYPOINT ["toyon"]
CMD ["serve"]
