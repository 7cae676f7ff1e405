# In this folder: cp env.example .env, fill it in, then `docker compose up --build --detach`.
name: moot

x-moot: &moot
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://moot@postgres/moot
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    MOOT_TOKEN: ${MOOT_TOKEN:?set it in .env}
    ALLOWED_HOSTS: ${DOMAIN:?set it in .env}
  volumes:
    - ./config.yaml:/etc/moot/config.yaml:ro
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: moot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that runs during the first set-up has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=moot]
      interval: 2s
      retries: 30

  server:
    <<: *moot
    command: [serve, --http]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *moot
    command: [worker, --shared, /data]
    deploy: {replicas: 2}

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    depends_on:
      server: {condition: service_healthy}

volumes:
  data:
  postgres:
  caddy:
