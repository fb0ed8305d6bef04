# Each person gets their mentions as a digest: at most three an hour, and none during their own
# night or weekend. Opening the inbox discards what is waiting.
sources:
  app:
    type: http
    token: ${APP_TOKEN}
    coalesce:
      - name: mentions
        match: comment.mentioned
        strategy: debounce
        window: 5m
        key: data.user
        summarize:
          authors: {distinct: data.author}
        limit: {count: 3, per: 1h}
        not_during: ["22:00-07:00", "sat,sun"]
        timezone: "#{data.timezone ?: 'UTC'}"
        cancel_on: inbox.opened

sinks:
  notify:
    type: webhook
    url: ${NOTIFY_URL}
    rules: mentions
    payload:
      to: "#{data.user}"
      text: "#{meta.coalesced_count ?: 1} new, from #{#join(#sort(meta.summary.authors), ', ')}"
