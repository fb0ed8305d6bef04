# Home Assistant's events, posted by an automation, and Lull's own format.
event_types: "ha.*"
body_format: lull
map:
  let:
    type: "#text(body.event_type).startsWith('ha.') ? body.event_type : 'ha.' + (#text(body.event_type) ?: null)"
    # A service call may name a list of entities, which is no one entity.
    entity: "body.entity_id ?: #text(item.entity_id)"
  event_type: type
  entity_id: entity
  event_id: "body.event_id ?: (entity ?: type) + ':' + body.time_fired"
  # With the whole event in its scope, two changes in one tick of a coarse clock both count.
  id_scope: "body.event_id == null ? body : null"
  occurred_at: "body.occurred_at ?: body.time_fired"
