# Lull says in a chat when a sink goes down, gives up on events, or works again.
sources:
  app:
    type: http
    token: ${APP_TOKEN}
  health:
    type: health

sinks:
  orders:
    type: webhook
    sources: [app]
    url: ${ORDERS_URL}
  chat:
    type: webhook
    sources: [health]
    url: ${CHAT_URL}
    payload:
      text: "#{event_type}: #{entity_id}"
