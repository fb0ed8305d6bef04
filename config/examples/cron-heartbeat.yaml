# Pages when the nightly backup has not reported by three o'clock. End the job with:
#   lull send --source jobs --type backup.done --entity db
sources:
  jobs:
    type: http
    token: ${JOBS_TOKEN}
    watch:
      - name: nightly backup
        match: backup.done
        strategy: silence
        schedule: "0 2 * * *"
        timezone: Europe/Berlin
        window: 1h
        expect: [db, files]
        release_as: backup.missed
        resolve_as: backup.recovered

sinks:
  pager:
    type: webhook
    url: ${PAGER_URL}
    rules: nightly backup
    payload:
      text: "The #{entity_id} backup #{event_type == 'backup.missed' ? 'has not reported' : 'ran again'}"
