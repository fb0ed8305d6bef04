# Gmail's notices, through Pub/Sub, that a mailbox has changed, and Lull's own format.
body_format: lull
map:
  when: "body.event_type == null and body.message != null and #text(body.message) == null"
  let:
    payload: "#jsonOrText(#fromBase64(body.message.data)) ?: body.message.data ?: {:}"
  event_type: "'gmail.message_updated'"
  entity_id: payload.emailAddress
  event_id: body.message.messageId
  id_scope: body.subscription
  occurred_at: body.message.publishTime
  data: payload
