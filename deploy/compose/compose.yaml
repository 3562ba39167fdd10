# Warpline on this machine's GPUs, with Kafka, Prometheus and Grafana: docker compose up --build
name: warpline

services:
  warpline:
    image: warpline
    build:
      context: ../..
      dockerfile: Dockerfile.nvidia
    pull_policy: build
    environment:
      KAFKA_BOOTSTRAP_SERVERS: kafka:19092
      # The port is published on loopback only. Keys from the shell, if it has any, are required all the same.
      WARPLINE_ALLOW_UNAUTHENTICATED: "true"
      WARPLINE_API_KEYS:
      WARPLINE_METRICS_KEY:
      WARPLINE_PRELOAD_DIR: /seeds/preload,/seeds/streams
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - warpline:/data
      - ../../seeds:/seeds:ro
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # So that it stops first, and can commit its offsets.
    depends_on: [kafka]
    stop_grace_period: 35s
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.1.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      # A client is sent to the advertised address, which differs for containers and for the host.
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_NUM_PARTITIONS: 4
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    restart: unless-stopped

  # Sends the example stream a few records, and ends. With -E it waits for the broker to start.
  positions:
    image: edenhill/kcat:1.7.1
    command: -b kafka:19092 -E -P -X enable.idempotence=true -t default.positions -K ":" -l /seeds/streams/positions.txt
    volumes:
      - ../../seeds:/seeds:ro
    depends_on: [kafka]

  prometheus:
    image: prom/prometheus:v3.5.0
    environment:
      # With API keys, only this gets it the series of each tenant and pipeline.
      WARPLINE_METRICS_KEY:
    # The alerts are written for Kubernetes. What follows their `spec:` is a plain rule file.
    entrypoint: [sh, -ec]
    command:
      - |
        sed '1,/^spec:/d' /etc/prometheus/alerts.yaml >/prometheus/rules.yaml
        (umask 077; printenv WARPLINE_METRICS_KEY >/prometheus/metrics-key) || true
        exec prometheus --config.file=/etc/prometheus/prometheus.yaml --storage.tsdb.path=/prometheus/data
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.3.1
    environment:
      # Anyone may look, and there is no account with a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/warpline.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/warpline.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/warpline.yaml:ro
      - ../monitoring/dashboard.json:/etc/grafana/dashboards/warpline.json:ro
    restart: unless-stopped

volumes:
  warpline:
  kafka:
  prometheus:
