# shellcheck shell=bash
# Redis, HDFS and HiveServer2 with a password. Source it after servers.sh.

install_extras() { :; }

start_cluster() {
    echo "Starting Redis, HDFS and HiveServer2; their logs are in $CLUSTER_DIR" >&2
    configure_servers
    start_servers redis namenode datanode
    start_servers hive
}
