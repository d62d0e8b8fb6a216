# The whole demo: `docker compose up` in this folder, then open http://127.0.0.1:8080/.
# The other servers have no real passwords, so their ports stay unpublished.
name: waypost

x-patience: &patience
  interval: 5s
  timeout: 10s
  retries: 12
  start_period: 5m

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

services:
  waypost:
    build: {<<: *build, target: waypost}
    command: [with-token, waypost, serve, /usr/share/waypost/Helsinki.osm.pbf, --roads]
    environment:
      WAYPOST_DATA: /var/lib/waypost
      WAYPOST_LISTEN: 0.0.0.0:8080
      WAYPOST_TOKEN_FILE: /var/lib/waypost/token
      WAYPOST_REDIS: redis://redis:6379
      WAYPOST_WEBHDFS: http://root@namenode:9870/waypost
      WAYPOST_HIVE: http://root:demo@hive:10001/cliservice
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["waypost:/var/lib/waypost"]
    healthcheck:
      <<: *patience
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
    depends_on:
      redis: {condition: service_healthy}
      hive: {condition: service_healthy}

  redis:
    build: {<<: *build, target: redis}
    # A job sends again whatever is lost, so nothing here needs a disk.
    command: [redis-server, --save, "", --protected-mode, "no"]
    healthcheck:
      <<: *patience
      test: [CMD, redis-cli, ping]

  namenode:
    build: {<<: *build, target: hdfs}
    hostname: namenode
    command: [server, start, namenode]
    volumes: ["namenode:/state"]
    healthcheck:
      <<: *patience
      test: [CMD, server, probe, namenode]

  datanode:
    build: {<<: *build, target: hdfs}
    hostname: datanode
    command: [server, start, datanode]
    volumes: ["datanode:/state"]
    healthcheck:
      <<: *patience
      test: [CMD, server, probe, datanode]
    depends_on:
      namenode: {condition: service_healthy}

  hive:
    build: {<<: *build, target: hive}
    command: [server, start, hive]
    environment:
      HIVE_PASSWORD: demo
    volumes: ["hive:/state"]
    healthcheck:
      <<: *patience
      test: [CMD, server, probe, hive]
    depends_on:
      datanode: {condition: service_healthy}

volumes:
  waypost:
  namenode:
  datanode:
  hive:
