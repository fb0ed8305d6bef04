# Doors that settle, from topic to topic. "lull serve" and "lull stream" both run this file.
server:
  host: ${LULL_HOST:-127.0.0.1}

stream:
  application_id: doors

sources:
  sensors:
    type: kafka
    brokers: ${KAFKA_BROKERS:-localhost:9092}
    topics: door-readings
    coalesce:
      - {match: "door.*", strategy: debounce, window: 2s, key: entity_id, value: data.state}

sinks:
  settled:
    type: kafka
    brokers: ${KAFKA_BROKERS:-localhost:9092}
    topic: door-states
