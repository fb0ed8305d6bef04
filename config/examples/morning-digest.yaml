# At nine on weekdays, one chat message lists the documents that changed, each once.
sources:
  docs:
    type: http
    token: ${DOCS_TOKEN}
    coalesce:
      - name: digest
        match: doc.updated
        strategy: batch
        schedule: "0 9 * * 1-5"
        timezone: Europe/Berlin
        key: ""
        aggregation: collect
        unique_by: entity_id

sinks:
  chat:
    type: webhook
    url: ${CHAT_URL}
    rules: digest
    payload:
      text: "Changed by #{#time(created_at, 'EEEE d MMMM', 'Europe/Berlin')} (#{data.size()}):\n\
        #{#join(data.!['• ' + #truncate(title ?: 'Untitled', 80)], '\n')}"
