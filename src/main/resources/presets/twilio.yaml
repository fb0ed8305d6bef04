# Twilio's webhooks, status callbacks and Event Streams, with the auth token as secret.
event_types: "twilio.*"
methods: [POST, GET]
hmac:
  header: X-Twilio-Signature
  algorithm: sha1
  encoding: base64
  # Twilio signs the URL with or without its port, and then a form's fields.
  signed:
    - "#{url}#{method == 'GET' or query.bodySHA256 != null ? '' : #sortedFields(body)}"
    - >-
      #{url.matches('https?://[^/]+:[0-9]+(/.*)?') ? url.replaceFirst(':[0-9]+', '')
      : url.replaceFirst('^(https://[^/?]+)', '$1:443').replaceFirst('^(http://[^/?]+)', '$1:80')
      }#{method == 'GET' or query.bodySHA256 != null ? '' : #sortedFields(body)}
  require: "query.bodySHA256 == null or query.bodySHA256 == #sha256(raw)"
respond: {status: 200, content_type: text/xml, body: "<Response/>"}
map:
  # Event Streams sends a list of CloudEvents.
  - when: "content_type == 'application/json' and body[0].specversion != null"
    let: {about: item.data}
    split: body
    event_type: "item.type.replaceFirst('^com[.]', '')"
    event_id: item.id
    entity_id: "about.messageSid ?: about.MessageSid ?: about.ConversationSid"
    occurred_at: item.time
    data: about

  - let: {sequence: "#number(body.SequenceNumber)"}
    event_type: >-
      'twilio.' + ('transcription.' + body.TranscriptionStatus ?: 'recording.' + body.RecordingStatus
      ?: 'message.' + (body.MessageStatus ?: body.SmsStatus) ?: 'call.' + body.CallStatus
      ?: body.EventType ?: body.StatusCallbackEvent ?: ((body.MessageSid ?: body.SmsSid) == null ? 'request' : 'message'))
    event_id: "headers['I-Twilio-Idempotency-Token']"
    # An id's first letters say what kind of thing it names.
    entity_id: >-
      (body.TranscriptionStatus == null ? null : body.TranscriptionSid)
      ?: (body.RecordingStatus == null ? null : body.RecordingSid)
      ?: body.MessageSid ?: body.SmsSid ?: body.CallSid ?: body.ConferenceSid ?: body.ConversationSid
    # The callbacks of calls and conferences have times in whole seconds, and come in any order.
    occurred_at: "#latest({body.Timestamp})"
    rank: "sequence > 999 ? 999 : sequence"
