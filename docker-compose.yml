# Elasticsearch and Kibana for one machine: free licence, passwords on, reachable from this machine only.
# Set ELASTICSEARCH_PASSWORD and KIBANA_SYSTEM_PASSWORD, then run `docker compose up --wait kibana`.
# See docs/elasticsearch.md.
name: pseudoalign

services:
  elasticsearch:
    image: &elasticsearch docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    environment:
      ELASTIC_PASSWORD: &password ${ELASTICSEARCH_PASSWORD:?choose a password for the user elastic}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
      discovery.type: single-node
      xpack.license.self_generated.type: basic
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      # The defaults are shares of the disk, which stop writes on a large one with many gigabytes free.
      cluster.routing.allocation.disk.watermark.low: 2gb
      cluster.routing.allocation.disk.watermark.high: 1gb
      cluster.routing.allocation.disk.watermark.flood_stage: 512mb
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - data:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 5s
      timeout: 10s
      retries: 60
    restart: unless-stopped

  # Kibana may not log in as `elastic`, so its own user gets a password first.
  kibana-password:
    image: *elasticsearch
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment:
      ELASTIC_PASSWORD: *password
      KIBANA_SYSTEM_PASSWORD: &kibana-password ${KIBANA_SYSTEM_PASSWORD:?choose a password for the user kibana_system}
    entrypoint:
      - bash
      - -c
      - |
        escaped=$$(printf %s "$$KIBANA_SYSTEM_PASSWORD" | sed 's/[\\"]/\\&/g')
        printf '{"password": "%s"}' "$$escaped" | curl -fsS --retry 10 -u "elastic:$$ELASTIC_PASSWORD" \
          -H 'Content-Type: application/json' -d @- http://elasticsearch:9200/_security/user/kibana_system/_password
    restart: "no"

  kibana:
    image: docker.elastic.co/kibana/kibana:8.19.21
    depends_on:
      kibana-password:
        condition: service_completed_successfully
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: *kibana-password
      # Alerting and connectors are off without it. It follows from the password, so there is no third secret to keep.
      XPACK_ENCRYPTEDSAVEDOBJECTS_ENCRYPTIONKEY: ${KIBANA_ENCRYPTION_KEY:-pseudoalign-encrypted-saved-objects-${KIBANA_SYSTEM_PASSWORD:-}}
    ports:
      - 127.0.0.1:5601:5601
    healthcheck:
      test: [CMD-SHELL, curl -fsS -o /dev/null http://localhost:5601/api/status]
      interval: 5s
      timeout: 10s
      retries: 60
    restart: unless-stopped

volumes:
  data:
