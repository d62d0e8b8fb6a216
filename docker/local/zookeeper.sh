# shellcheck shell=bash disable=SC2154  # servers.sh sets the variables
# ZooKeeper, whose jars come with Hadoop's. Source it after servers.sh.

configure_zookeeper() {
    choose_ports ZOOKEEPER_PORT
    export CLUSTER_ZOOKEEPER=127.0.0.1:$ZOOKEEPER_PORT
}

start_zookeeper() {
    spawn zookeeper "${hdfs_java[@]}" -Dzookeeper.admin.enableServer=false -Dzookeeper.forceSync=no \
        org.apache.zookeeper.server.ZooKeeperServerMain "$ZOOKEEPER_PORT" "$CLUSTER_DIR/zookeeper"
}

probe_zookeeper() {
    ask "telnet://$CLUSTER_ZOOKEEPER" <<<srvr | grep -q '^Mode:'
}
