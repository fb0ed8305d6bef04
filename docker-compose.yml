# Takes its secrets from .env, and has no defaults for them: docs/guides/deployment.md makes one.
services:
  lull:
    build: .
    init: true # reaps what command sinks leave behind
    restart: unless-stopped
    stop_grace_period: 45s
    ports: ["127.0.0.1:8000:8000"]
    environment:
      LULL_DATABASE_URL: postgres://lull@postgres:5432/lull
      LULL_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LULL_ADMIN_TOKEN: ${LULL_ADMIN_TOKEN:?set it in .env}
      LULL_TOKEN: ${LULL_TOKEN:?set it in .env}
    volumes: ["./config/container.yaml:/app/config/lull.yaml:ro"]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: postgres -c shared_buffers=256MB -c max_wal_size=2GB -c autovacuum_naptime=10s
    environment:
      POSTGRES_USER: lull
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, because the server that only initializes the data listens on a socket alone.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=lull"]
      interval: 2s
      retries: 30

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    volumes: ["./config/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    volumes:
      - ./config/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./config/grafana/dashboard.json:/etc/grafana/dashboards/lull.json:ro
      - grafana:/var/lib/grafana

volumes:
  postgres:
  prometheus:
  grafana:
