# A user's quick messages reach the bot as one text, and never while it is still answering them.
sources:
  chat:
    type: http
    token: ${CHAT_TOKEN}
    coalesce:
      - name: typing
        match: message
        strategy: debounce
        window: 3s
        aggregation: collect

sinks:
  bot:
    type: webhook
    url: ${BOT_URL}
    match: message
    batch: {by: entity}
    timeout: 2m
    payload:
      user: "#{root[0].entity_id}"
      text: "#root.*.data.*.text"
