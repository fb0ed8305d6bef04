# What the training run serves: the common kinds of rule, and a webhook, whose receiver is Lull too.
server: {port: "${PORT}", admin_token: training}
sources:
  app:
    type: http
    coalesce:
      - {match: doc.updated, strategy: debounce, window: 2s}
      - {match: door.moved, strategy: debounce, window: 1s, key: entity_id, value: data.state}
      - {match: comment.added, strategy: batch, window: 1s, aggregation: collect}
  receiver: {type: http}
sinks:
  out: {type: webhook, url: "http://127.0.0.1:${PORT}/ingest/receiver", sources: [app]}
