# Tells of any sensor that has sent nothing for half an hour, and again when it is back.
sources:
  sensors:
    type: http
    token: ${SENSORS_TOKEN}
    watch:
      - name: quiet sensor
        match: sensor.reading
        strategy: silence
        window: 30m
        release_as: sensor.quiet
        resolve_as: sensor.back
        # A sensor that was thrown away is not kept for ever.
        forget_after: 30d

sinks:
  chat:
    type: webhook
    url: ${CHAT_URL}
    rules: quiet sensor
    payload:
      text: "#{entity_id} is #{event_type == 'sensor.quiet' ? 'quiet' : 'back'}; its battery was at #{data.battery}%"
