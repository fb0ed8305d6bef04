# Alertmanager's notifications, an event for each alert. They have no id, so reminders come through.
event_types: [alertmanager.firing, alertmanager.resolved]
map:
  split: body.alerts
  event_type: "'alertmanager.' + item.status"
  entity_id: item.fingerprint
  occurred_at: "item.status == 'resolved' ? item.endsAt : item.startsAt"
