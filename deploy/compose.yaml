# newsift on Kafka, with Prometheus and Grafana, on one machine. See docs/operations.md.
name: newsift

x-newsift: &newsift
  image: newsift:0.2.0
  pull_policy: never
  environment:
    NEWSIFT_CONFIG: /etc/newsift/newsift.toml
    NEWSIFT_KAFKA__BROKERS: kafka:9092
    NEWSIFT_WEB__TOKEN: ${NEWSIFT_WEB__TOKEN:?put a token of 16 characters or more in deploy/.env}
  volumes:
    - ./config:/etc/newsift:ro
    - models:/var/cache/newsift
    - /var/lib/newsift
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    init: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8377/healthz')"]
    start_period: 2m

services:
  kafka:
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: WORKERS://:9092,CONTROLLER://localhost:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: WORKERS://kafka:9092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: WORKERS:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: WORKERS
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    ports: ["127.0.0.1:9092:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped

  init:
    <<: *newsift
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    command: [kafka, init, --wait, "120"]
    restart: "no"
    depends_on: [kafka]
    healthcheck: {disable: true}

  crawl:
    <<: *newsift
    command: [kafka, crawl, --listen, "0.0.0.0:8377"]

  relevance:
    <<: *newsift
    command: [kafka, relevance, --listen, "0.0.0.0:8377"]

  novelty:
    <<: *newsift
    command: [kafka, novelty, --listen, "0.0.0.0:8377"]

  serve:
    <<: *newsift
    command: [kafka, serve, --listen, "0.0.0.0:8377"]
    ports: ["127.0.0.1:8377:8377"]
    volumes:
      - ./config:/etc/newsift:ro
      - pages:/var/lib/newsift

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets: [newsift_token]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?put a password for Grafana in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/news.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

secrets:
  newsift_token: {environment: NEWSIFT_WEB__TOKEN}

volumes:
  grafana:
  kafka:
  models:
  pages:
  prometheus:
