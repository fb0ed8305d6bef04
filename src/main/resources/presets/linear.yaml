# Linear's webhooks.
hmac: {header: Linear-Signature, timestamp: body.webhookTimestamp, tolerance: 60s}
respond: {status: 200}
map:
  event_type: "'linear.' + body.type + ('.' + body.action ?: '')"
  event_id: "headers['Linear-Delivery']"
  entity_id: >-
    body.type + ':' + body.data.id ?: 'Issue:' + body.issueData.id
    ?: 'AgentSession:' + body.agentSession.id ?: 'Notification:' + body.notification.id
  occurred_at: body.createdAt
