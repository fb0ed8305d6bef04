# Notion's webhooks. The secret is the verification token, which "lull status" shows once it has come.
event_types: "notion.*"
hmac: {header: X-Notion-Signature, prefix: "sha256="}
handshake:
  - when: "body.verification_token != null and body.type == null"
    open: true
    show: body.verification_token
respond: {status: 200}
map:
  event_type: "'notion.' + body.type"
  event_id: body.id
  # A comment belongs to its page.
  entity_id: >-
    'page:' + (body.type.startsWith('comment.') ? body.data.page_id : null)
    ?: (body.entity.type ?: body.type.split('[.]')[0]) + ':' + body.entity.id
  occurred_at: body.timestamp
