# Mailgun's webhooks, with the webhook signing key as secret.
event_types: "mailgun.*"
hmac:
  signature: "{body.signature.signature, body.signature['parent-signature']}"
  signed: "#{timestamp}#{body.signature.token}"
  timestamp: body.signature.timestamp
  # It warns of delays after signing, and retries for eight hours.
  tolerance: 9h
  # The signature does not cover the event.
  nonce: "#text(body.signature.timestamp) + body.signature.token"
unwrap: "body['event-data'] ?: {:}"
respond: {status: 200}
map:
  event_type: "'mailgun.' + body.event"
  event_id: body.id
  # An id is unique only within a day.
  id_scope: body.timestamp
  entity_id: "body.message.headers['message-id'] + ':' + body.recipient"
  occurred_at: body.timestamp
