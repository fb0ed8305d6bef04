sources:
  app:
    type: http
    coalesce:
      - {match: doc.updated, strategy: debounce, window: 1h}
      - {name: merged, match: profile.*, strategy: debounce, window: 1h, aggregation: merge}
      - {name: digest, match: comment.*, strategy: batch, window: 1h, aggregation: collect}
      - {name: ordered, match: order.*, strategy: debounce, window: 1h, time: event}
      - name: door
        match: door.*
        strategy: debounce
        window: 1h
        key: entity_id
        value: data.state
      - {name: judged, match: level.*, when: data.level > 3, strategy: batch, window: 1h}
      - {name: notes, match: note.*, strategy: debounce, window: 1h}
  polled:
    type: http_poll
    proxy: ${PROXY}
    url: "http://numbers.test/list?after=#{cursor ?: 0}"
    poll_interval: 1h
    cursor: body[body.size() - 1]
    map: {split: body, event_type: "'number'", event_id: item, data: item}
sinks:
  owed: {type: webhook, url: "${OWED_URL}", match: job.*}
  given-up: {type: webhook, url: "${GIVEN_UP_URL}", match: job.failed, max_retries: 1}
  inbox: {type: http_pull, match: [job.*, door.*]}
  taken: {type: http_pull, match: note.*}
