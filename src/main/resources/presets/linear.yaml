# Linear's webhooks.
event_types: "linear.*"
hmac: {header: Linear-Signature, timestamp: body.webhookTimestamp, tolerance: 60s}
respond: {status: 200}
map:
  let:
    about: body.data
    # A comment belongs to what it is on.
    commented: >-
      'Issue:' + (about.issueId ?: about.issue.id) ?: 'ProjectUpdate:' + about.projectUpdateId
      ?: 'InitiativeUpdate:' + about.initiativeUpdateId ?: 'Post:' + about.postId
      ?: 'Document:' + about.documentContent.document.id ?: 'Project:' + about.documentContent.project.id
  event_type: "'linear.' + body.type + ('.' + body.action ?: '')"
  event_id: "headers['Linear-Delivery']"
  entity_id: >-
    (body.type == 'Comment' ? commented : null) ?: body.type + ':' + about.id
    ?: 'Issue:' + body.issueData.id
    ?: 'AgentSession:' + body.agentSession.id ?: 'Notification:' + body.notification.id
  occurred_at: body.createdAt
