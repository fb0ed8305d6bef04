# Grafana's alert notifications, an event for each alert.
event_types: [grafana.firing, grafana.resolved]
token_header: Authorization
hmac:
  header: X-Grafana-Alerting-Signature
  # There is a timestamp only if timestamp_header names its header.
  signed: "#{timestamp + ':'}#{raw}"
map:
  split: body.alerts
  event_type: "'grafana.' + item.status"
  entity_id: item.fingerprint
  occurred_at: "item.status == 'resolved' ? item.endsAt : item.startsAt"
