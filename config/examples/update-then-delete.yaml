# Updates wait for a pause. A delete first releases the one that waits, so none can follow it out.
sources:
  app:
    type: http
    token: ${APP_TOKEN}
    coalesce:
      - name: documents
        match: doc.updated
        strategy: debounce
        window: 30s

sinks:
  search_index:
    type: webhook
    url: ${INDEX_URL}
