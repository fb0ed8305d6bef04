# Microsoft Graph's change notifications, with the subscription's clientState as token.
event_types: "microsoft_graph.*"
token_in: body.value.*.clientState
handshake:
  - when: query.validationToken != null
    open: true
    body: "#{query.validationToken}"
map:
  let: {id: item.resourceData.id}
  split: body.value
  event_type: "'microsoft_graph.' + (item.changeType ?: item.lifecycleEvent)"
  event_id: item.id
  id_scope: "#join({item.subscriptionId, item.resource, item.changeType}, ' ')"
  # An id alone may be unique only within a chat or a mailbox.
  entity_id: >-
    item.lifecycleEvent != null ? 'subscription:' + item.subscriptionId
    : id == null or item.resource.contains(id) ? item.resource
    : (item.resource + '/' ?: '') + id
