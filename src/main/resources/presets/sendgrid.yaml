# SendGrid's signed event webhook, with its verification key as public_key.
event_types: "sendgrid.*"
signature:
  header: X-Twilio-Email-Event-Webhook-Signature
  encoding: base64
  signed: "#{timestamp}#{raw}"
  timestamp: "headers['X-Twilio-Email-Event-Webhook-Timestamp']"
  # It retries for a day, perhaps under the first signature. A replay is a duplicate.
  tolerance: 25h
map:
  split: body
  event_type: "'sendgrid.' + item.event"
  event_id: item.sg_event_id
  entity_id: item.sg_message_id
  occurred_at: item.timestamp
