# Every alert goes to the team's chat. One that nobody acknowledges within ten minutes pages the
# manager, and does so every half hour until somebody does.
sources:
  alerts:
    type: http
    token: ${ALERTS_TOKEN}
    watch:
      - name: escalate
        match: alert.fired
        strategy: timeout
        window: 10m
        cancel_on: [alert.acked, alert.resolved]
        repeat: 30m
        release_as: alert.unanswered

sinks:
  team:
    type: webhook
    url: ${CHAT_URL}
    match: alert.fired
  manager:
    type: webhook
    url: ${PAGER_URL}
    match: alert.unanswered
    payload:
      text: "Unanswered since #{#time(meta.first_seen_at, 'HH:mm', 'Europe/Berlin')}: #{data.title}"
