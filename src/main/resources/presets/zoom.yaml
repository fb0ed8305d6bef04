# Zoom's webhooks.
event_types: "zoom.*"
hmac:
  header: x-zm-signature
  prefix: "v0="
  signed: "v0:#{timestamp}:#{raw}"
  timestamp: "headers['x-zm-request-timestamp']"
handshake:
  - when: "body.event == 'endpoint.url_validation'"
    body:
      plainToken: "#{body.payload.plainToken}"
      encryptedToken: "#{#hmac(body.payload.plainToken)}"
respond: {status: 200}
map:
  let:
    kind: "body.event.split('[.]')[0]"
    about: body.payload.object
    # A scheduled meeting has an id, and each time that it is held a uuid.
    scheduled: body.event.matches('(meeting|webinar)[.](created|updated|deleted|permanently_deleted|recovered)')
  event_type: "'zoom.' + body.event"
  event_id: "#sha256(body)"
  # The id of a phone event may be a recording's, a voicemail's or a device's.
  entity_id: >-
    kind == 'phone' ? 'call:' + about.call_id
    : kind + ':' + (scheduled or kind == 'session' ? (about.id ?: about.uuid) : (about.uuid ?: about.id))
  occurred_at: body.event_ts
