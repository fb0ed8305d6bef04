# Add this to Home Assistant's configuration.yaml, to have it push changes of state to Lull.
# In its secrets.yaml, set lull_bearer to "Bearer", a space and the source's token.
# A failed post is retried for an hour, and Lull recognizes a repeat.
rest_command:
  lull:
    url: http://lull.local:8000/ingest/home_assistant
    method: post
    headers: {Authorization: !secret lull_bearer}
    payload: >-
      {{ {"event_type": "state_changed", "time_fired": fired,
          "data": {"entity_id": entity, "new_state": {"state": state | string}}} | to_json }}
automation lull: # with a label, it is added to your other automations
  - mode: queued # the default mode drops changes that come during a run
    max: 1000
    triggers: {trigger: state, entity_id: [binary_sensor.front_door, sensor.freezer]}
    actions:
      - repeat:
          sequence:
            - delay: "{{ 0 if repeat.first else 30 }}"
            - action: rest_command.lull
              continue_on_error: true
              response_variable: answer
              data:
                entity: "{{ trigger.entity_id }}"
                state: "{{ trigger.to_state.state }}"
                fired: "{{ trigger.to_state.last_updated.isoformat() }}"
          until: "{{ (answer is defined and answer.status < 500) or repeat.index >= 120 }}"
