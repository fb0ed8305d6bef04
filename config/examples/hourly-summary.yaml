# On the hour, one row for each sensor stands for all of its readings.
sources:
  sensors:
    type: http
    token: ${SENSORS_TOKEN}
    coalesce:
      - name: hourly
        match: sensor.reading
        strategy: batch
        schedule: "0 * * * *"
        timezone: UTC
        summarize:
          low: {min: data.celsius}
          high: {max: data.celsius}
          mean: {mean: data.celsius}
          frosts: {count: data.celsius < 0}

sinks:
  archive:
    type: webhook
    url: ${ARCHIVE_URL}
    rules: hourly
    payload:
      sensor: "#{entity_id}"
      celsius: "#{meta.summary}"
