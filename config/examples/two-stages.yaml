# First each host's status settles. Then all that changed in a minute becomes one report.
sources:
  hosts:
    type: http
    token: ${HOSTS_TOKEN}
    coalesce:
      - name: settled status
        match: host.status
        strategy: debounce
        window: 30s
        key: entity_id
        value: data.up
        initial: true
  settled:
    type: stage
    from: hosts
    coalesce:
      - name: report
        match: host.status
        strategy: batch
        window: 1m
        key: ""
        aggregation: collect

sinks:
  report:
    type: webhook
    sources: [settled]
    url: ${REPORT_URL}
    payload:
      text: "Changed:\n#root.meta.items.*.entity_id"
