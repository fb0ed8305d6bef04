# Every node reports the same gauges, so they are combined with max. Counters are a node's own.
groups:
  - name: lull
    rules:
      - alert: LullDown
        expr: up{job="lull"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Lull at {{ $labels.instance }} does not answer"
      - alert: LullDatabaseAway
        expr: lull_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Lull at {{ $labels.instance }} cannot reach its database, and refuses events"
      - alert: LullDatabaseChanged
        expr: max(lull_database_changed_seconds) - time() + 3600 > 0
        labels: {severity: warning}
        annotations:
          summary: "Lull's database has failed over or was restored; lull status says what may be lost"
      # Requests for no source are left out: on a public address, scanners never stop sending them.
      - alert: LullRefusesRequests
        expr: sum by (source, status) (rate(lull_requests_refused_total{source!=""}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.source }} keeps answering {{ $labels.status }}; see lull refused"
      - alert: LullSourceFailing
        expr: max by (source) (lull_source_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.source }} is not fetching; lull status says why, and what to do"
      - alert: LullRejectsEvents
        expr: sum by (source) (increase(lull_events_received_total{outcome="rejected"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A rule of {{ $labels.source }} cannot judge some events; see lull rejected"
      - alert: LullPromotesLate
        expr: histogram_quantile(0.99, sum by (le) (rate(lull_promotion_lag_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Windows are closing more than a second late"
      - alert: LullWindowsQuarantined
        expr: max by (source, rule) (lull_quarantined_windows) > 0
        labels: {severity: warning}
        annotations:
          summary: "Rule {{ $labels.rule }} of {{ $labels.source }} has windows that cannot be closed; see lull quarantine"
      # Narrow this to your heartbeats if other watches, such as one on carts, fire in the usual course.
      - alert: LullWatchFired
        expr: max by (source, watch) (lull_watched_keys{state="fired"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Watch {{ $labels.watch }} of {{ $labels.source }} has fired keys; see lull watches --state fired"
      - alert: LullNodesDiffer
        expr: max(lull_config_differences) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The nodes run different configurations; lull status says in what"
      - alert: LullSinkBehind
        expr: max by (sink) (lull_sink_oldest_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Sink {{ $labels.sink }} has owed an event for over 15 minutes"
      - alert: LullDeadLetters
        expr: max by (sink) (lull_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Sink {{ $labels.sink }} has dead letters; see lull dead"
      - alert: LullEventsExpire
        expr: sum by (sink) (increase(lull_deliveries_total{outcome="expired"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Sink {{ $labels.sink }} dropped events that had expired"
