# WhatsApp, Messenger and Instagram, with the app secret and a verify_token of your choosing.
event_types: "meta.*"
hmac: {header: X-Hub-Signature-256, prefix: "sha256="}
handshake:
  - when: "method == 'GET' and query['hub.mode'] == 'subscribe'"
    open: true
    verify: "query['hub.verify_token']"
    body: "#{query['hub.challenge']}"
respond: {status: 200}
map:
  - when: "body.object == 'whatsapp_business_account'"
    let:
      number: "parent.value.metadata.phone_number_id ?: parent.account"
      isChange: "item.field != null"
      isStatus: "!isChange and item.status != null"
    split:
      - body.entry
      - "item.changes.![{account: #root.item.id, time: #root.item.time, field: field, value: value}]"
      - "(item.value.messages ?: item.value.statuses) == null ? {item} : {item.value.messages, item.value.statuses}"
    event_type: "isChange ? 'meta.' + item.field : isStatus ? 'meta.status.' + item.status : 'meta.message'"
    # A message's statuses all have its id. A change with no time cannot be told from its repeat.
    event_id: >-
      isChange ? (item.time == null ? null : #sha256(item))
      : isStatus ? #join({item.id, item.status, item.recipient_participant_id}, ':') : item.id
    entity_id: >-
      isChange ? null : isStatus ? number + ':message:' + item.id
      : number + ':user:' + (item.from ?: item.from_user_id)
    occurred_at: "item.timestamp ?: item.time ?: received_at"
    rank: "{delivered: 1, read: 2, played: 3}[item.status]"
    data: "isChange ? item.value : item"
    meta: >-
      {object: body.object, account: parent.account, metadata: parent.value.metadata,
      contact: parent.value.contacts.^[wa_id == #root.item.from]}

  - let:
      isMessaging: "(item.sender ?: item.recipient) != null"
      kind: "item.keySet().^[!{'sender', 'recipient', 'timestamp'}.contains(#this)]"
    split:
      - body.entry
      - "(item.messaging ?: item.standby ?: item.changes) == null ? {item} : {item.messaging, item.standby, item.changes}"
    event_type: "'meta.' + (isMessaging ? kind : item.field ?: 'changed')"
    event_id: "(item.message.is_deleted ? null : item.message.mid) ?: #sha256({parent.id, parent.time, item})"
    # The page's own messages come back with the user as their recipient.
    entity_id: "parent.id + ':user:' + (item.message.is_echo ? item.recipient.id : item.sender.id)"
    occurred_at: "item.timestamp ?: parent.time"
    meta: "{object: body.object, account: parent.id}"
