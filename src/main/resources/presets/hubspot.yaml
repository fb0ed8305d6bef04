# HubSpot's webhooks, with the app's client secret.
event_types: "hubspot.*"
hmac:
  header: X-HubSpot-Signature-v3
  encoding: base64
  signed:
    - "#{method}#{url}#{raw}#{timestamp}"
    # HubSpot signs the URL with these escapes undone.
    - >-
      #{method}#{url.replace('%3A', ':').replace('%2F', '/').replace('%3F', '?').replace('%40', '@')
      .replace('%21', '!').replace('%24', '$').replace('%27', '''').replace('%28', '(')
      .replace('%29', ')').replace('%2A', '*').replace('%2C', ',').replace('%3B', ';')}#{raw}#{timestamp}
  timestamp: "headers['X-HubSpot-Request-Timestamp']"
map:
  let:
    event: "item.subscriptionType ?: item.eventType"
    objectType: "item.objectTypeId ?: item.fromObjectTypeId"
    kind: >-
      {'0-1': 'contact', '0-2': 'company', '0-3': 'deal', '0-5': 'ticket', '0-7': 'product',
      '0-8': 'line_item'}[objectType] ?: objectType ?: event.split('[.]')[0]
  split: body
  event_type: "'hubspot.' + event"
  # Its eventId may repeat.
  event_id: "#sha256(item.?[key != 'attemptNumber'])"
  entity_id: "item.portalId + ':' + kind + ':' + (item.objectId ?: item.fromObjectId ?: item.primaryObjectId)"
  occurred_at: item.occurredAt
