# On this machine alone, at http://toyon.localhost:4141:
#   docker compose up -d
# With TLS, once the domain and the names under it lead here:
#   TOYON_DOMAIN=toyon.example.com docker compose --profile caddy up -d
# Then, for a sign-in link:
#   docker compose exec toyon toyon start
name: toyon

services:
  toyon:
    image: ${TOYON_IMAGE:-toyon:local}
    build: ..
    init: true
    restart: unless-stopped
    # Saving the chats takes up to 30 seconds.
    stop_grace_period: 60s
    ports:
      # The app's, then those of previews that cannot go by name.
      - 127.0.0.1:${TOYON_HOST_PORTS:-4141-4161}:4141-4161
    volumes:
      - data:/data
      # Workers are containers beside this one.
      - ${TOYON_ENGINE_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    environment:
      TOYON_RUNTIME: docker
      TOYON_FRONT_URL: ${TOYON_DOMAIN:+https://${TOYON_DOMAIN}}
      TOYON_PREVIEWS_BY: ${TOYON_DOMAIN:+pool}
      # Caddy, and the engine's relay from loopback. Engines differ in which private network they give them.
      TOYON_FRONT_FROM: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      # These are passed on if they are set.
      TOYON_WORKER_BASE_IMAGE:
      TOYON_SECRET_KEY:
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:

  caddy:
    profiles: [caddy]
    image: ${TOYON_CADDY_IMAGE:-caddy:2}
    restart: unless-stopped
    depends_on:
      toyon:
        condition: service_healthy
    ports:
      - ${TOYON_HTTP_PORT:-80}:80
      # For a TOYON_DOMAIN that has a port, this is the same one.
      - ${TOYON_HTTPS_PORT:-443}:${TOYON_HTTPS_PORT:-443}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    environment:
      TOYON_DOMAIN:

volumes:
  data:
  # Apart, because Caddy faces the internet and `data` holds Toyon's keys. If it is lost, Caddy gets new ones.
  certificates:
