# Gitea's and Forgejo's webhooks, as JSON or as a form.
event_types: "gitea.*"
hmac:
  header: [X-Gitea-Signature, X-Forgejo-Signature]
  # Of a form, the signature covers the JSON within it.
  signed: "#{(content_type == 'application/x-www-form-urlencoded' ? body.payload : null) ?: raw}"
unwrap: "content_type == 'application/x-www-form-urlencoded' ? #json(body.payload) : null"
map:
  let:
    event: "headers['X-Gitea-Event'] ?: headers['X-Forgejo-Event']"
    repository: body.repository.id
    numbered: "body.pull_request ?: body.issue"
    ref: >-
      body.ref.startsWith('refs/') ? body.ref
      : {branch: 'refs/heads/', tag: 'refs/tags/'}[body.ref_type] + body.ref
  event_type: "'gitea.' + event + ('.' + #text(body.action) ?: '')"
  event_id: "headers['X-Gitea-Delivery'] ?: headers['X-Forgejo-Delivery']"
  entity_id: >-
    numbered != null ? repository + ':' + numbered.number
    : {'push', 'create', 'delete'}.contains(event) ? repository + ':' + ref
    : event == 'repository' ? repository
    : event == 'package' ? 'package:' + body.package.id
    : event == 'status' ? repository + ':status:' + body.sha + ':' + body.context
    : event == 'wiki' ? repository + ':wiki:' + body.page
    : event == 'fork' ? body.forkee.id + ':fork:' + repository
    : repository + ':' + event + ':' + body[event].id
  occurred_at: >-
    (body.action == 'deleted' ? null : #latest({numbered.updated_at, body.comment.updated_at}))
    ?: received_at
