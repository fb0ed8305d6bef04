# A Telegram bot's updates, with the secret_token of setWebhook as token.
token_header: X-Telegram-Bot-Api-Secret-Token
respond: {status: 200}
map:
  let:
    kind: "body.keySet().^[#this != 'update_id']"
    update: "body[kind]"
  event_type: "body.update_id == null ? null : 'telegram.' + kind"
  event_id: body.update_id
  entity_id: >-
    'chat:' + (update.chat.id ?: update.message.chat.id)
    ?: (kind == 'poll_answer' ? 'poll:' + update.poll_id + ':' + (update.user.id ?: update.voter_chat.id) : kind + ':' + update.id)
  occurred_at: "update.edit_date ?: update.date ?: received_at"
