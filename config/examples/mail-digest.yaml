# New mail as one chat message, once an hour at most.
sources:
  gmail:
    token_file: ${GOOGLE_TOKEN_FILE:-data/google_token.json}
    exclude_label_ids: [SPAM, CATEGORY_PROMOTIONS]
    filters:
      - robots: {in: sender, regex: "no-?reply@"}
    coalesce:
      - name: digest
        match: gmail.message_received
        key: ""
        strategy: batch
        window: 1h
        aggregation: collect

sinks:
  chat:
    type: webhook
    url: ${CHAT_URL}
    match: gmail.message_received
    payload:
      text: "#{data.size()} new:\n#{#join(data.![from.email + ': ' + (subject ?: 'no subject')], '\n')}"
