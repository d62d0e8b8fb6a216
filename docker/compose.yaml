# The whole demo: `docker compose up` in this folder, then open http://127.0.0.1:8080/.
# The other servers have no passwords, so their ports stay unpublished.
name: waypost

x-patience: &patience
  interval: 5s
  timeout: 10s
  retries: 12
  start_period: 5m

# Java 8 sizes a table by this limit, and runs out of memory under the huge default of some hosts.
x-java-limits: &java-limits
  nofile: {soft: 65536, hard: 65536}

x-hdfs: &hdfs
  ulimits: *java-limits
  image: apache/hadoop:3.3.6
  # A new volume belongs to root.
  user: root

x-hdfs-environment: &hdfs-environment
  CLUSTER_DIR: /state
  HADOOP_CONF_DIR: /opt/hadoop/etc/hadoop

services:
  waypost:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: [with-token, waypost, serve, /usr/share/waypost/Helsinki.osm.pbf]
    environment:
      WAYPOST_DATA: /var/lib/waypost
      WAYPOST_LISTEN: 0.0.0.0:8080
      WAYPOST_TOKEN_FILE: /var/lib/waypost/token
      WAYPOST_REDIS: redis://redis:6379
      WAYPOST_WEBHDFS: http://root@namenode:9870/waypost
      WAYPOST_HIVE: http://root:unchecked@hive:10001/cliservice
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["waypost:/var/lib/waypost"]
    healthcheck:
      <<: *patience
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
    depends_on:
      redis: {condition: service_healthy}
      hive: {condition: service_healthy}

  redis:
    image: redis:7.0
    # A job sends again whatever is lost, so nothing here needs a disk.
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *patience
      test: [CMD, redis-cli, ping]

  namenode:
    <<: *hdfs
    hostname: namenode
    command: [hdfs, namenode]
    environment:
      <<: *hdfs-environment
      ENSURE_NAMENODE_DIR: /state/hadoop/dfs/name
    volumes:
      - namenode:/state
      - ./conf/core-site.xml:/opt/hadoop/etc/hadoop/core-site.xml:ro
      - ./conf/hdfs-site.xml:/opt/hadoop/etc/hadoop/hdfs-site.xml:ro
    healthcheck:
      <<: *patience
      test: [CMD, bash, -c, "</dev/tcp/namenode/8020"]

  datanode:
    <<: *hdfs
    hostname: datanode
    command: [hdfs, datanode]
    environment: *hdfs-environment
    volumes:
      - datanode:/state
      - ./conf/core-site.xml:/opt/hadoop/etc/hadoop/core-site.xml:ro
      - ./conf/hdfs-site.xml:/opt/hadoop/etc/hadoop/hdfs-site.xml:ro
    healthcheck:
      <<: *patience
      # Only a write shows that it has registered and that safe mode is over.
      test: [CMD, hdfs, dfs, -put, -f, /etc/hostname, /.probe]
      interval: 30s
      timeout: 30s
    depends_on:
      namenode: {condition: service_healthy}

  hive:
    image: apache/hive:4.0.1
    ulimits: *java-limits
    environment:
      SERVICE_NAME: hiveserver2
      SERVICE_OPTS: -Xmx4g
      # The metastore creates its own tables.
      IS_RESUME: "true"
      HIVE_CUSTOM_CONF_DIR: /settings
      HADOOP_USER_NAME: root
      # The image lets its user write here, and a new volume inherits that.
      CLUSTER_DIR: /opt/hive/data/warehouse
      # A pid file that outlived its container would block the next start.
      HIVESERVER2_PID_DIR: /dev/shm
    volumes:
      - hive:/opt/hive/data/warehouse
      - ./conf:/settings:ro
    healthcheck:
      <<: *patience
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/10001"]
    depends_on:
      datanode: {condition: service_healthy}

volumes:
  waypost:
  namenode:
  datanode:
  hive:
