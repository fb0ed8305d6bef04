# Google Calendar's channel pushes, which say only that a calendar has changed.
event_types: google.calendar.changed
token_header: X-Goog-Channel-Token
handshake:
  - {when: "headers['X-Goog-Resource-State'] == 'sync'", body: {status: ok}}
map:
  event_type: "headers['X-Goog-Resource-State'] == null ? null : 'google.calendar.changed'"
  entity_id: "headers['X-Goog-Resource-ID']"
  event_id: "headers['X-Goog-Channel-ID'] + ':' + headers['X-Goog-Message-Number']"
  # A channel that is opened again under its old id counts from 1 again.
  id_scope: "#join({headers['X-Goog-Resource-ID'], headers['X-Goog-Channel-Expiration']}, ' ')"
  data: >-
    {state: headers['X-Goog-Resource-State'], channel_id: headers['X-Goog-Channel-ID'],
    resource_id: headers['X-Goog-Resource-ID'], resource_uri: headers['X-Goog-Resource-URI']}
