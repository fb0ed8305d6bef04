# PagerDuty's V3 webhooks.
event_types: "pagerduty.*"
hmac: {header: X-PagerDuty-Signature, separator: ",", prefix: "v1="}
handshake:
  - {when: "body.event.event_type == 'pagey.ping'", body: {status: ok}}
map:
  let: {event: body.event}
  event_type: "'pagerduty.' + event.event_type"
  event_id: event.id
  # Notes, responders, roles and status updates belong to their incident.
  entity_id: >-
    'incident:' + (event.data.incident.id ?: event.data.incident_role_assignments[0].incident.id)
    ?: 'service:' + (event.data.id == null ? event.data.service.id : null)
    ?: event.event_type.split('[.]')[0] + ':' + event.data.id
  occurred_at: event.occurred_at
