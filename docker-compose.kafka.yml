# One broker and two instances of "lull stream", for trying docs/guides/stream.md:
#   docker compose -f docker-compose.kafka.yml up --build
# The broker has one replica and no login, so its port is open to this machine alone.
name: lull-kafka

services:
  kafka:
    # 4.3 and 4.4 can leave a transaction hanging after a crash: see docs/guides/stream.md.
    image: apache/kafka:4.2.2
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: ["CMD", "/opt/kafka/bin/kafka-topics.sh", "--bootstrap-server=kafka:19092", "--list"]
      interval: 10s
      retries: 12

  topics:
    image: apache/kafka:4.4.0
    entrypoint: ["sh", "-ec"]
    command:
      - |
        for topic in door-readings door-states; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server=kafka:19092 \
            --create --if-not-exists --partitions=4 --topic="$$topic"
        done
    depends_on:
      kafka: {condition: service_healthy}

  stream:
    build: .
    command: stream
    restart: unless-stopped
    stop_grace_period: 30s
    deploy: {replicas: 2}
    environment:
      KAFKA_BROKERS: kafka:19092
      LULL_HOST: 0.0.0.0
    volumes: ["./config/examples/kafka-doors.yaml:/app/config/lull.yaml:ro"]
    depends_on:
      topics: {condition: service_completed_successfully}

volumes:
  kafka:
