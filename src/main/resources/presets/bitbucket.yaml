# Bitbucket Cloud's webhooks. A push gives an event for each branch or tag.
event_types: "bitbucket.*"
hmac: {header: X-Hub-Signature, prefix: "sha256="}
map:
  - when: "headers['X-Event-Key'] == 'repo:push'"
    let: {ref: "item['new'] ?: item.old"}
    split: body.push.changes
    event_type: "'bitbucket.repo.push'"
    event_id: "headers['X-Request-UUID']"
    entity_id: "body.repository.uuid + ':' + (ref.type ?: 'branch') + ':' + ref.name"
    occurred_at: received_at
    data: "{actor: body.actor, repository: body.repository, push: {changes: {item}}}"

  - let:
      event: "headers['X-Event-Key']"
      status: body.commit_status
      commit: "status.commit.hash ?: status.links.commit.href.split('/')[-1]"
    event_type: "'bitbucket.' + event.replace(':', '.')"
    event_id: "headers['X-Request-UUID']"
    entity_id: >-
      body.repository.uuid + (':pullrequest:' + body.pullrequest.id ?: ':issue:' + body.issue.id
      ?: ':status:' + commit + ':' + status.key ?: ':commit:' + body.commit.hash
      ?: ':fork:' + body.fork.uuid ?: (event.matches('repo:(created|updated|deleted|transfer|imported)') ? '' : null))
    # What is taken back still has the time at which it was made, which other changes may have followed.
    occurred_at: >-
      (event.matches('.*(deleted|removed|unapproved|resolved|reopened)') ? null
      : #latest({body.pullrequest.updated_on, body.issue.updated_on, body.comment.updated_on,
      body.approval.date, body.changes_request.date, status.updated_on})) ?: received_at
