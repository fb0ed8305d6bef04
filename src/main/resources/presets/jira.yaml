# Jira Cloud's admin webhooks.
event_types: "jira.*"
hmac: {header: X-Hub-Signature, prefix: "sha256="}
respond: {status: 200}
map:
  let:
    event: body.webhookEvent.replace('jira:', '')
    word: "event.split('_')[0]"
    kind: "{issuelink: 'issueLink', issuetype: 'issueType'}[word] ?: word"
  event_type: "'jira.' + event"
  event_id: "headers['X-Atlassian-Webhook-Identifier']"
  # A comment belongs to its issue.
  entity_id: "'issue:' + body.issue.id ?: kind + ':' + (body[kind].id ?: body[kind].accountId)"
  occurred_at: body.timestamp
