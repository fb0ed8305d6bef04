# GitHub's webhooks, as JSON or as a form.
# The events that are excluded here always have an action, as in github.issues.opened.
event_types: ["github.*", "!github.pull_request", "!github.pull_request_review",
  "!github.pull_request_review_comment", "!github.issues", "!github.issue_comment",
  "!github.discussion", "!github.release", "!github.check_run", "!github.check_suite",
  "!github.workflow_run", "!github.workflow_job"]
hmac: {header: X-Hub-Signature-256, prefix: "sha256="}
unwrap: "content_type == 'application/x-www-form-urlencoded' ? #json(body.payload) : null"
handshake:
  - {when: "headers['X-GitHub-Event'] == 'ping'", body: {status: ok}}
map:
  # Issues, pull requests and discussions share one series of numbers in a repository.
  - when: >-
      event.startsWith('pull_request') or event.startsWith('issue')
      or event.startsWith('discussion') or event == 'sub_issues'
    let:
      event: &event "headers['X-GitHub-Event']"
      subject: >-
        body.pull_request ?: body.issue ?: body.discussion
        ?: (body.action.startsWith('sub_issue') ? body.parent_issue : body.sub_issue)
        ?: (body.action.startsWith('blocked_by') ? body.blocked_issue : body.blocking_issue)
    <<: &common
      event_type: "body.action == null ? 'github.' + event : 'github.' + event + '.' + body.action"
      event_id: "headers['X-GitHub-Delivery']"
    entity_id: "body.repository.id + ':' + subject.number"
    # A deleted thing still has the time of its last edit, which other changes may have followed.
    occurred_at: >-
      #latest({subject.updated_at, body.comment.updated_at, body.review.submitted_at,
      body.action == 'deleted' ? received_at : null}) ?: received_at

  - when: "event == 'push'"
    let: {event: *event}
    <<: *common
    entity_id: "body.repository.id + ':' + body.ref"
    occurred_at: "body.repository.pushed_at ?: received_at"

  # These name a branch or tag without the refs/... that its pushes have.
  - when: "event == 'create' or event == 'delete'"
    let: {event: *event}
    <<: *common
    entity_id: "body.repository.id + {branch: ':refs/heads/', tag: ':refs/tags/'}[body.ref_type] + body.ref"
    occurred_at: "(event == 'create' ? body.repository.pushed_at : null) ?: received_at"

  - when: >-
      {'repository', 'public', 'repository_import', 'security_and_analysis',
      'branch_protection_configuration', 'custom_property_values'}.contains(event)
    let: {event: *event}
    <<: *common
    entity_id: body.repository.id
    occurred_at: received_at

  # Anything else is <kind>:<id>, after the repository if it can only belong to one.
  - let:
      event: *event
      kind: >-
        {deployment_status: 'deployment', deployment_protection_rule: 'deployment',
        deployment_review: 'workflow_run', secret_scanning_alert_location: 'secret_scanning_alert',
        registry_package: 'package', team_add: 'team', watch: 'star', meta: 'hook',
        installation_repositories: 'installation', installation_target: 'installation'}[event] ?: event
      subject: >-
        body[kind] ?: body[event] ?: body.alert ?: body.rule ?: body.key ?: body.forkee
        ?: body.comment
      id: >-
        kind == 'status' ? body.sha + ':' + body.context
        : kind == 'star' or kind == 'github_app_authorization' ? body.sender.id
        : kind == 'page_build' ? body.id
        : kind == 'gollum' ? (body.pages.size() == 1 ? body.pages[0].page_name : null)
        : kind == 'membership' ? body.team.id + ':' + body.member.id
        : kind == 'org_block' ? body.organization.id + ':' + body.blocked_user.id
        : kind == 'custom_property' ? (body.organization.id ?: 'enterprise') + ':' + body.definition.property_name
        : kind == 'marketplace_purchase' ? subject.account.id
        : kind == 'merge_group' ? subject.head_sha
        : kind == 'organization' and body.action.startsWith('member')
        ? subject.id + (':member:' + (body.membership.user.id ?: body.user.id) ?: ':invitation:' + body.invitation.id)
        : subject.id ?: subject.number ?: subject.ghsa_id ?: subject.node_id
      anywhere: >-
        kind.startsWith('project') or {'team', 'package', 'hook', 'installation',
        'repository_ruleset', 'security_advisory', 'marketplace_purchase', 'membership',
        'org_block', 'organization', 'sponsorship'}.contains(kind)
    <<: *common
    entity_id: "(anywhere ? '' : body.repository.id + ':' ?: '') + kind + ':' + id"
    occurred_at: >-
      body.action == 'deleted' or anywhere ? received_at
      : #latest({subject.updated_at ?: subject.completed_at ?: subject.started_at,
      body.deployment_status.updated_at, body.updated_at}) ?: received_at
