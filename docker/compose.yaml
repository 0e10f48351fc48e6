# Baremo on one machine. Copy .env.example to .env, fill it in, and run in this folder:
#   docker compose up --build --wait
name: baremo

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-baremo: &baremo
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  env_file: .env
  environment:
    BAREMO_URL: ${BAREMO_URL:?set it in .env}
    BAREMO_SECRET_KEY: ${BAREMO_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgres://baremo@postgres:5432/baremo
    # Kept out of the URL, where punctuation would need encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *baremo
    command: [baremo, web, --host, 0.0.0.0, --port, "8000"]
    stop_grace_period: 15s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 10s
      start_period: 2m

  worker:
    <<: *baremo
    command: [baremo, worker]
    # Time to finish the jobs at hand. One that takes longer is done again after the next start.
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, baremo, health, --worker]
      interval: 30s
      timeout: 20s
      start_period: 2m

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: baremo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, which stays closed while a new database is being set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, baremo]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7-alpine
    # The database remembers every job, so Redis keeps nothing on disk.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *service
    image: caddy:2-alpine
    environment:
      BAREMO_URL: ${BAREMO_URL:?set it in .env}
      BAREMO_OUTER_PROXIES: ${BAREMO_OUTER_PROXIES:-}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      web:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 10s

networks:
  default:
    # Without it, Docker passes IPv6 visitors on under one address, and they share one limit on log-ins.
    enable_ipv6: ${BAREMO_IPV6:-true}

volumes:
  data:
  database:
  certificates:
