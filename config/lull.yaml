# Lull's starter configuration. "lull check" validates it, and docs/reference/configuration.md leads to every key.
# Values may use ${NAME} and ${NAME:-default} from the environment.

server:
  host: 127.0.0.1 # on any other address, each source and sink must say who gets in
  port: ${LULL_PORT:-8000}

database:
  # With no url, an embedded PostgreSQL keeps its data in db_path.
  # url: postgres://user:password@host:5432/lull
  db_path: ./data/postgres
  retention_days: 30

sources:
  # Takes events at POST /ingest/demo.
  demo:
    type: http
    # token: ${DEMO_TOKEN} # for senders on other machines
    coalesce:
      # A door that flaps is reported once it has kept a new state for 5 seconds.
      - name: door settled
        match: "door.*"
        strategy: debounce
        window: 5s
        key: entity_id
        value: data.state
      # A burst of edits to one document becomes one event, 5 seconds after the last.
      - name: edits
        match: "*.updated"
        strategy: debounce
        window: 5s

  # Makes up a number every 2 seconds, so that there is something to watch.
  ticker:
    type: mock
    interval: 2s
    coalesce:
      - name: latest number
        match: "mock.*"
        strategy: batch
        window: 10s

sinks:
  # GET /inbox/extract gives a batch, and POST /inbox/mark-processed?batch_id=... confirms it.
  inbox:
    type: http_pull
    sources: [demo]

  # curl -N localhost:8000/live/ streams every event.
  live:
    type: sse

  # app:
  #   type: webhook
  #   url: https://example.com/hook
  #   match: "doc.*"
