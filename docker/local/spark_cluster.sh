# shellcheck shell=bash disable=SC2034,SC2154  # it shares variables with servers.sh
# Plain HDFS with HttpFS before it, Spark's Thrift Server in Hive's place, and an empty ZooKeeper.
# Source it after servers.sh.

source docker/local/spark.sh
source docker/local/zookeeper.sh

JVM_FLAGS=("${QUICK_START[@]}")
HTTPFS_ARTIFACTS=(org.apache.hadoop:hadoop-hdfs-httpfs:3.3.6 com.googlecode.json-simple:json-simple:1.1.1)

fetch_httpfs() {
    local artifact
    [ "$(cat "$JARS/httpfs/fetched.txt" 2>/dev/null)" != "${HTTPFS_ARTIFACTS[*]}" ] || return 0
    rm -rf "$JARS/httpfs"
    for artifact in "${HTTPFS_ARTIFACTS[@]}"; do
        mvn --batch-mode --quiet dependency:copy -Dartifact="$artifact" -DoutputDirectory="$JARS/httpfs" >&2
    done
    echo "${HTTPFS_ARTIFACTS[*]}" >"$JARS/httpfs/fetched.txt"
}

install_extras() {
    install_namespace_tools
    install_spark
    (
        flock 9
        fetch_httpfs
    ) 9>"$JARS/lock"
}

start_cluster() {
    echo "Starting ZooKeeper, Redis, HDFS, HttpFS and Spark; their logs are in $CLUSTER_DIR" >&2
    configure_servers
    configure_zookeeper
    configure_httpfs
    start_servers redis zookeeper namenode datanode httpfs spark
}

configure_httpfs() {
    choose_ports HTTPFS_PORT
    export CLUSTER_HTTPFS=http://$user@127.0.0.1:$HTTPFS_PORT/waypost
    # HttpFS acts in its callers' names.
    NAMENODE_OPTIONS=("-Dhadoop.proxyuser.$user."{hosts,users}'=*')
    mkdir "$CLUSTER_DIR/httpfs"
    cp docker/conf/{core,hdfs}-site.xml "$CLUSTER_DIR/httpfs"
}

start_httpfs() {
    local folder=$CLUSTER_DIR/httpfs
    spawn httpfs "${java[@]}" -Xmx256m -XX:+UseSerialGC -Dhttpfs.{home,config,log,temp}.dir="$folder" \
        -cp "$SETTINGS:$CLUSTER_DIR/consoles:$JARS/httpfs/*:$JARS/hdfs/*" \
        org.apache.hadoop.fs.http.server.HttpFSServerWebServer
}

probe_httpfs() {
    ask --fail "http://127.0.0.1:$HTTPFS_PORT/webhdfs/v1/?op=GETFILESTATUS&user.name=$user"
}

start_spark() {
    local options=(
        spark.master='local[2]'
        spark.log.level=WARN
        spark.ui.enabled=false
        spark.sql.shuffle.partitions=2
        spark.sql.warehouse.dir=/warehouse
        spark.hadoop.fs.defaultFS="hdfs://localhost:$NAMENODE_RPC_PORT"
        spark.hadoop.hive.server2.transport.mode=http
        spark.hadoop.hive.server2.thrift.http.port="$HIVE_HTTP_PORT"
        spark.hadoop.hive.server2.enable.doAs=false
        spark.hadoop.hive.server2.authentication=CUSTOM
    )
    # The login code reads its class from the system's properties, not from Spark's settings.
    local flags=("${JVM_FLAGS[@]}" -XX:+UseSerialGC -XX:-UsePerfData "-Djava.io.tmpdir=$CLUSTER_DIR"
        -Dhive.server2.custom.authentication.class=PasswordCheck)
    HIVE_PASSWORD=$hive_password SPARK_HOME=$SPARK/pyspark SPARK_LOCAL_IP=127.0.0.1 \
        spawn spark bash "$SPARK/pyspark/bin/spark-submit" "${options[@]/#/--conf=}" \
        --driver-memory 1g --driver-class-path "$JARS/classes" \
        --driver-java-options "${flags[*]}" \
        --class org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 spark-internal
}

probe_spark() {
    probe_hive
}
