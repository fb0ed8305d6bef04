# The webhooks of a Sentry integration.
event_types: "sentry.*"
hmac: {header: Sentry-Hook-Signature}
map:
  let:
    resource: "headers['Sentry-Hook-Resource']"
    about: body.data
  event_type: "'sentry.' + resource + ('.' + body.action ?: '')"
  # A retry has a new Request-ID. But an issue that is resolved twice, or a comment that is edited
  # back to an earlier text, may give the same body twice.
  event_id: >-
    {'error', 'event_alert'}.contains(resource) or body.action == 'created'
    or (resource == 'comment' and body.action == 'deleted')
    ? #sha256(body) : headers['Request-ID']
  # Errors, alerts and comments belong to their issue.
  entity_id: >-
    'issue:' + (about.issue.id ?: about.error.issue_id ?: about.event.issue_id ?: about.issue_id ?: about.group_id)
    ?: resource + ':' + (about[resource].id ?: about[resource].uuid ?: about.buildId)
  occurred_at: "headers['Sentry-Hook-Timestamp']"
