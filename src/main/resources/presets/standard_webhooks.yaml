# Senders that follow Standard Webhooks, under its header names or Svix's.
hmac:
  header: [webhook-signature, svix-signature]
  separator: " "
  prefix: "v1,"
  encoding: base64
  secret_encoding: base64
  signed: "#{headers['webhook-id'] ?: headers['svix-id']}.#{timestamp}.#{raw}"
  timestamp: "headers['webhook-timestamp'] ?: headers['svix-timestamp']"
map:
  # The standard only advises a type and a timestamp. Another Lull sends event_type.
  event_type: "#text(body.type) ?: #text(body.event_type) ?: 'webhook'"
  event_id: "headers['webhook-id'] ?: headers['svix-id']"
  occurred_at: "#latest({body.timestamp})"
