# Elasticsearch, Kibana and the service on one machine. Security is off, so every port is bound
# to loopback; keep it that way.
name: burstline

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.20
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch-data:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -sf, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60
    restart: unless-stopped

  kibana:
    image: docker.elastic.co/kibana/kibana:8.19.20
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports:
      - 127.0.0.1:5601:5601
    depends_on:
      elasticsearch:
        condition: service_healthy
    restart: unless-stopped

  burstline:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      BURSTLINE_URL: http://elasticsearch:9200
      ALERT_URL: ${ALERT_URL:-}
    volumes:
      - ./watch.toml:/etc/burstline/watch.toml:ro
    depends_on:
      elasticsearch:
        condition: service_healthy
    init: true
    stop_grace_period: 1m # Time to finish the topic in hand.
    restart: unless-stopped

volumes:
  elasticsearch-data:
