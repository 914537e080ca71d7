# docker compose up -d                     the bot, on SQLite
# docker compose --profile postgres up -d  with PostgreSQL and workers: see docs/operations.md

x-agentcoder: &agentcoder
  build:
    context: .
    args:
      BASE: ${BASE:-python:3.13-slim}
      EXTRAS: ${EXTRAS:-postgres}
  env_file: .env
  # The sandbox's containers are siblings. Whoever controls this socket controls the host.
  volumes:
    - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    - data:/data
  group_add:
    - ${DOCKER_GID:?add DOCKER_GID to .env, from stat -c %g /var/run/docker.sock}
  extra_hosts: ["host.docker.internal:host-gateway"] # for a model on the host
  init: true
  read_only: true
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 40s # longer than AGENTCODER_DRAIN_SECONDS
  logging:
    driver: local

services:
  bot:
    <<: *agentcoder

  worker:
    <<: *agentcoder
    profiles: [postgres]
    command: worker
    environment: # a worker needs no chat tokens
      SLACK_BOT_TOKEN: ""
      SLACK_APP_TOKEN: ""
      SLACK_SIGNING_SECRET: ""
      DISCORD_TOKEN: ""
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    profiles: [postgres]
    environment:
      POSTGRES_USER: agentcoder
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, agentcoder]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

volumes:
  data:
  postgres:
