# shellcheck shell=bash disable=SC2034  # servers.sh reads the settings
# Two NameNodes, a DataNode and HiveServer2 on Kerberos and TLS, with a KDC and ZooKeeper.
# Source it after servers.sh, two of whose probes it replaces.

source docker/local/credentials.sh
source docker/local/zookeeper.sh

# The files in secured/ come first, and include those of the plain cluster as conf/NAME.
SETTINGS=$PWD/docker/local/secured:$PWD/docker:$PWD/docker/local

install_extras() {
    install_namespace_tools
    install_packages krb5-admin-server krb5-kdc krb5-user openssl
}

start_cluster() {
    echo "Starting a KDC, ZooKeeper, Redis, HDFS and HiveServer2; their logs are in $CLUSTER_DIR" >&2
    configure_secured_servers
    start_servers kdc redis zookeeper
    format_namenodes
    start_servers namenode1 namenode2
    start_datanode
    activate_namenode namenode1
    await_server datanode
    start_servers hive
}

choose_jvm_flags() {
    JVM_FLAGS=("${QUICK_START[@]}" "-Djava.security.krb5.conf=$CLUSTER_DIR/krb5.conf")
}

configure_secured_servers() {
    choose_jvm_flags
    configure_servers
    configure_zookeeper
    configure_realm
    configure_tls
    choose_ports NAMENODE{1,2}_{RPC,HTTPS}_PORT DATANODE_HTTPS_PORT
    random_secret >"$CLUSTER_DIR/cookie.secret"
    export DATANODE_HOST=localhost
    export CLUSTER_WEBHDFS=https://localhost:$NAMENODE1_HTTPS_PORT/waypost,https://localhost:$NAMENODE2_HTTPS_PORT/waypost
    export CLUSTER_HIVE=https://localhost:$HIVE_HTTP_PORT/cliservice
}

# A copy of a freshly formatted folder is all that a standby needs.
format_namenodes() {
    mkdir "$CLUSTER_DIR/edits"
    "${hdfs_java[@]}" -Dnamenode=namenode1 "$NAMENODE" -format -force &>"$CLUSTER_DIR/namenode1.log" ||
        give_up namenode1
    cp -r "$CLUSTER_DIR"/namenode{1,2}
}

start_namenode1() {
    spawn namenode1 "${hdfs_java[@]}" -Dnamenode=namenode1 "$NAMENODE"
}

start_namenode2() {
    spawn namenode2 "${hdfs_java[@]}" -Dnamenode=namenode2 "$NAMENODE"
}

# Works whether the other one is active, standby or dead.
activate_namenode() {
    local other=namenode1
    [ "$1" != namenode1 ] || other=namenode2
    choose_jvm_flags
    configure_java
    as_superuser "${hdfs_java[@]}" org.apache.hadoop.hdfs.tools.DFSHAAdmin -failover --forceactive "$other" "$1" \
        &>>"$CLUSTER_DIR/failover.log" || give_up failover
}

ask_securely() {
    as_superuser ask --cacert "$CLUSTER_CA_FILE" --negotiate --user : "$@"
}

# A standby refuses to read, and says so only once it is up.
answers_as_namenode() {
    ask_securely "https://localhost:$1/webhdfs/v1/?op=GETFILESTATUS" | grep -Eq 'FileStatus|StandbyException'
}

probe_namenode1() {
    answers_as_namenode "$NAMENODE1_HTTPS_PORT"
}

probe_namenode2() {
    answers_as_namenode "$NAMENODE2_HTTPS_PORT"
}

probe_datanode() {
    local port
    for port in "$NAMENODE1_HTTPS_PORT" "$NAMENODE2_HTTPS_PORT"; do
        # With the root open to all, as /tmp is, users and Hive make their own folders.
        ask_securely --fail --request PUT "https://localhost:$port/webhdfs/v1/?op=SETPERMISSION&permission=1777" &&
            ask_securely --fail --location --upload-file "$CLUSTER_DIR/datanode.pid" \
                "https://localhost:$port/webhdfs/v1/probe?op=CREATE&overwrite=true" && return
    done
    return 1
}

probe_hive() {
    ask --cacert "$CLUSTER_CA_FILE" "$CLUSTER_HIVE" && grep -q 'Created a znode' "$CLUSTER_DIR/hive.log"
}
