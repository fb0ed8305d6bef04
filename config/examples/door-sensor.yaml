# Tells you when a door has opened or closed and stayed so for ten seconds. Lull connects to Home
# Assistant by itself, so it needs no automation there and no address that can be reached.
sources:
  home_assistant:
    url: ${HOME_ASSISTANT_URL}
    access_token: ${HOME_ASSISTANT_TOKEN}
    entity_ids: ["binary_sensor.*door"]
    coalesce:
      - name: doors
        match: "home_assistant.*"
        strategy: debounce
        window: 10s
        key: entity_id
        value: data.state
        initial: "off"

sinks:
  notify:
    type: webhook
    url: ${NOTIFY_URL}
    payload:
      message: "#{entity_id} is #{data.state == 'on' ? 'open' : 'closed'}"
