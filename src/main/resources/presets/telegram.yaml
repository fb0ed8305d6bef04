# A Telegram bot's updates, with the secret_token of setWebhook as token.
event_types: "telegram.*"
token_header: X-Telegram-Bot-Api-Secret-Token
respond: {status: 200}
map:
  let:
    kind: "body.keySet().^[#this != 'update_id']"
    update: "body[kind]"
    message: "update.chat == null ? update.message : update"
    # A business account's chat, or one that called a guest bot, may have the id of one of the bot's own.
    scope: "'business:' + message.business_connection_id + ':' ?: 'guest:' + message.guest_query_id + ':' ?: ''"
  event_type: "body.update_id == null ? null : 'telegram.' + kind"
  event_id: body.update_id
  entity_id: >-
    scope + 'chat:' + message.chat.id
    ?: (kind == 'poll_answer' ? 'poll:' + update.poll_id + ':' + (update.user.id ?: update.voter_chat.id) : kind + ':' + update.id)
  occurred_at: "update.edit_date ?: update.date ?: received_at"
