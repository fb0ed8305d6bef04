# Slack's events, interactions and slash commands.
event_types: "slack.*"
hmac:
  header: X-Slack-Signature
  prefix: "v0="
  signed: "v0:#{timestamp}:#{raw}"
  timestamp: "headers['X-Slack-Request-Timestamp']"
unwrap: "content_type == 'application/x-www-form-urlencoded' ? #json(body.payload) : null"
handshake:
  - {when: "body.type == 'url_verification'", body: {challenge: "#{body.challenge}"}}
  - {when: body.ssl_check != null}
# Slack shows any other answer to an interaction or a command to its user, as an error.
respond: {when: "body.type != 'event_callback'", status: 200, body: ""}
map:
  let:
    event: "body.event ?: body"
    type: "#text(event.type) ?: (body.command == null ? null : 'slash_command')"
    team: "body.team_id ?: body.team.id"
    channel: >-
      event.channel.id ?: #text(event.channel) ?: event.channel_id ?: event.item.channel
      ?: event.assistant_thread.channel_id ?: event.old_channel_id
    thing: >-
      type.startsWith('file_') ? 'file:' + (event.file_id ?: event.file.id)
      : channel ?: (type.matches('team_join|user_.*|dnd_.*') ? 'user:' + (event.user.id ?: #text(event.user))
      : 'subteam:' + (event.subteam.id ?: event.subteam_id) ?: 'view:' + event.view.id
      ?: 'workflow:' + event.workflow_id ?: 'app:' + event.app_id
      ?: (type == 'emoji_changed' ? 'emoji:' + (event.name ?: (event.names.size() == 1 ? event.names[0] : null)) : null))
  event_type: "'slack.' + type"
  event_id: body.event_id
  entity_id: >-
    type.matches('team_rename|team_domain_change|email_domain_changed|grid_migration_.*') ? team
    : team + ':' + thing
  occurred_at: body.event_time
  # The token is the app's verification token, with which others could pass for Slack.
  data: "body.?[key != 'token']"
