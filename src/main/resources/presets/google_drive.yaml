# Google Drive's channel pushes, its Workspace Events through Pub/Sub, and Lull's own format.
token_header: X-Goog-Channel-Token
body_format: lull
# A channel's push has no body to speak of: its headers are the payload.
unwrap: >-
  headers['X-Goog-Resource-State'] == null ? null : {
  file_id: headers['X-Goog-Resource-State'].startsWith('change') ? null
  : headers['X-Goog-Resource-URI'].split('/files/')[1].split('[/?]')[0],
  state: headers['X-Goog-Resource-State'],
  changed: (headers['X-Goog-Changed'] ?: '').split(',').![#this.strip()].?[#this != ''],
  channel_id: headers['X-Goog-Channel-ID'],
  resource_id: headers['X-Goog-Resource-ID'],
  resource_uri: headers['X-Goog-Resource-URI'] ?: ''}
handshake:
  - {when: "headers['X-Goog-Resource-State'] == 'sync'", body: {status: ok}}
map:
  - when: "headers['X-Goog-Resource-State'] != null"
    let:
      action: >-
        body.state == 'update' and body.changed.contains('parents') and !body.changed.contains('content')
        ? 'moved' : {add: 'created', update: 'updated', trash: 'trashed', untrash: 'untrashed',
        remove: 'removed'}[body.state] ?: body.state
    event_type: "'google.drive.' + (body.file_id == null ? 'changed' : 'file_' + action)"
    entity_id: "body.file_id ?: body.resource_id"
    event_id: "body.channel_id + ':' + headers['X-Goog-Message-Number']"
    # A channel that is opened again under its old id counts from 1 again.
    id_scope: "body.resource_id + ' ' + (headers['X-Goog-Channel-Expiration'] ?: 'null')"

  - when: "body.event_type == null and body.message != null and #text(body.message) == null"
    let:
      payload: "#jsonOrText(#fromBase64(body.message.data)) ?: body.message.data ?: {:}"
      # As in google.workspace.drive.file.v3.created.
      words: "body.message.attributes['ce-type'].split('[.]')"
      family: "words.size() == 6 and words[1] == 'workspace' ? words[3] : null"
      # Permissions and access proposals come as lists.
      found: "payload[family] ?: payload.accessProposal"
      about: "found[0] ?: found"
      file: "family == 'file' ? about.id : about.file_id ?: about.fileId ?: about.targetFileId"
      action: "{contentChanged: 'updated', renamed: 'updated', deleted: 'removed'}[words[5]] ?: words[5]"
    event_type: >-
      'google.drive.' + (family != 'file' ? (family + '_' + words[5] ?: 'changed')
      : file == null ? 'changed' : 'file_' + action)
    entity_id: file
    event_id: body.message.messageId
    id_scope: body.subscription
    occurred_at: "body.message.attributes['ce-time'] ?: body.message.publishTime"
    data: payload
