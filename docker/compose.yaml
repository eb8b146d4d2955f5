# Elasticsearch, Kibana, the watch and the page on one machine. Security is off, so every port is
# bound to loopback; keep it that way.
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

  # It needs a token, as it listens on all of the container's addresses. So it starts only with
  # `--profile serve`.
  serve:
    profiles: [serve]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [serve, --host, 0.0.0.0, --port, "8765", --host-name, serve]
    environment:
      BURSTLINE_URL: http://elasticsearch:9200
      BURSTLINE_TOKEN: ${BURSTLINE_TOKEN:-}
    ports:
      - 127.0.0.1:8765:8765
    healthcheck: # In place of the image's, which is for a watch. This address needs no token.
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8765/static/page.css")
    depends_on:
      elasticsearch:
        condition: service_healthy
    init: true
    restart: unless-stopped

volumes:
  elasticsearch-data:
