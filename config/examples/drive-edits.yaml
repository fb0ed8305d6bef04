# One message for each sitting at a document, however often Drive saves it.
sources:
  google_drive:
    token_file: ${GOOGLE_TOKEN_FILE:-data/google_token.json}
    poll_interval: 30s
    coalesce:
      - name: edits
        match: google.drive.file_updated
        strategy: debounce
        window: 5m

sinks:
  chat:
    type: webhook
    url: ${CHAT_URL}
    match: google.drive.file_updated
    payload:
      text: "#{data.lastModifyingUser?.displayName ?: 'Somebody'} edited #{data.name}"
