# The webhooks of a Sentry integration.
hmac: {header: Sentry-Hook-Signature}
map:
  let:
    resource: "headers['Sentry-Hook-Resource']"
    about: body.data
  event_type: "'sentry.' + resource + ('.' + body.action ?: '')"
  event_id: "headers['Request-ID']"
  # Errors, alerts and comments belong to their issue.
  entity_id: >-
    'issue:' + (about.issue.id ?: about.error.issue_id ?: about.event.issue_id ?: about.issue_id ?: about.group_id)
    ?: resource + ':' + (about[resource].id ?: about[resource].uuid)
  occurred_at: "headers['Sentry-Hook-Timestamp']"
