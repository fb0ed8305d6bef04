# One message when five logins from one address fail within a minute, however long that goes on.
sources:
  app:
    type: http
    token: ${APP_TOKEN}
    watch:
      - name: guessing
        match: login.failed
        strategy: threshold
        count: 5
        window: 60s
        key: data.ip
        release_as: login.attack

sinks:
  chat:
    type: webhook
    url: ${CHAT_URL}
    match: login.attack
    payload:
      text: "#{meta.count} logins from #{entity_id} failed within a minute"
