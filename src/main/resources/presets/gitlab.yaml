# GitLab's webhooks, with its secret token as token or its signing token as secret.
event_types: "gitlab.*"
token_header: X-Gitlab-Token
hmac:
  header: webhook-signature
  separator: " "
  prefix: "v1,"
  encoding: base64
  secret_encoding: base64
  signed: "#{headers['webhook-id']}.#{timestamp}.#{raw}"
  timestamp: "headers['webhook-timestamp']"
map:
  let:
    kind: "body.object_kind ?: body.event_name"
    about: body.object_attributes
    # A comment belongs to what it is on.
    thing: >-
      kind == 'push' or kind == 'tag_push' ? body.ref
      : kind == 'issue' or kind == 'work_item' ? 'issue:' + about.iid
      : kind == 'merge_request' ? 'merge_request:' + about.iid
      : kind == 'note' ? ('issue:' + body.issue.iid ?: 'merge_request:' + body.merge_request.iid
      ?: 'commit:' + body.commit.id ?: 'snippet:' + body.snippet.id)
      : kind == 'wiki_page' ? 'wiki_page:' + about.slug
      : kind + ':' + (about.id ?: body[kind + '_id'] ?: body.id)
  event_type: "'gitlab.' + kind + ('.' + (about.action ?: body.action) ?: '')"
  event_id: "headers['Idempotency-Key'] ?: headers['webhook-id']"
  entity_id: "(body.project.id ?: body.project_id) + ':' + thing"
  occurred_at: "#latest({about.updated_at, body.issue.updated_at, body.merge_request.updated_at}) ?: received_at"
