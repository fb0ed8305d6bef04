# At seven each morning, one email lists the documents that changed, each once.
sources:
  docs:
    type: http
    token: ${DOCS_TOKEN}
    coalesce:
      - name: digest
        match: doc.updated
        strategy: batch
        schedule: "0 7 * * *"
        timezone: Europe/Berlin
        key: ""
        aggregation: collect
        unique_by: entity_id

sinks:
  mail:
    type: email
    url: ${SMTP_URL}
    username: lull@example.com
    password: ${SMTP_PASSWORD}
    rules: digest
    from: Lull <lull@example.com>
    to: team@example.com
    subject: "Documents that changed (#{data.size()})"
    text: "#{#join(data.!['• ' + (title ?: 'Untitled')], '\n')}"
