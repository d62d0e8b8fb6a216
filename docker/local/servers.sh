# shellcheck shell=bash
# How each server starts, and how to tell that it works. Source it after install.sh.

SETTINGS=$PWD/docker/conf:$PWD/docker/local
START_LIMIT_S=300
NAMENODE=org.apache.hadoop.hdfs.server.namenode.NameNode
PROBED_NAMENODE=127.0.0.1
JVM_FLAGS=()
NAMENODE_OPTIONS=()
# For servers that live a few minutes, which is too short for the optimising compiler to pay.
# shellcheck disable=SC2034
QUICK_START=(-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote)
declare -A server_pids
chosen_ports=

# Ports below the kernel's ephemeral range cannot go to a client while their server restarts.
choose_ports() {
    local name port taken
    taken=$(cat /proc/net/tcp*)
    for name; do
        while port=$((10000 + SRANDOM % 22000)) && [[ $taken$chosen_ports == *$(printf ':%04X ' "$port")* ]]; do :; done
        chosen_ports+=$(printf ':%04X ' "$port")
        export "$name=$port"
    done
}

random_secret() {
    head -c 32 /dev/urandom | sha256sum | head -c 32
}

configure_servers() {
    choose_ports REDIS_PORT HIVE_HTTP_PORT NAMENODE_{RPC,HTTP}_PORT DATANODE_{DATA,HTTP,IPC}_PORT
    export HDFS_BIND=127.0.0.1 NAMENODE_HOST=localhost DATANODE_HOST=127.0.0.1
    hive_password=$(random_secret)
    user=$(id -un)
    export CLUSTER_REDIS=redis://127.0.0.1:$REDIS_PORT
    export CLUSTER_WEBHDFS=http://$user@127.0.0.1:$NAMENODE_HTTP_PORT/waypost
    export CLUSTER_HIVE=http://$user:$hive_password@127.0.0.1:$HIVE_HTTP_PORT/cliservice
    configure_java
}

configure_java() {
    java=("$JAVA_HOME/bin/java" -XX:-UsePerfData "-Djava.io.tmpdir=$CLUSTER_DIR" "${JVM_FLAGS[@]}")
    local package
    for package in java.sql/java.sql java.base/sun.nio.ch java.base/java.{io,net,nio,text,time} \
        java.base/java.lang{,.reflect} java.base/java.util{,.regex,.concurrent,.concurrent.atomic}; do
        java+=(--add-opens "$package=ALL-UNNAMED")
    done
    # HDFS refuses to start without folders for its web consoles, which Maven's jars leave out.
    mkdir -p "$CLUSTER_DIR"/consoles/webapps/{datanode,hdfs,static}
    hdfs_java=("${java[@]}" -Xmx512m -XX:+UseSerialGC -cp "$SETTINGS:$CLUSTER_DIR/consoles:$JARS/hdfs/*")
}

# spawn NAME COMMAND...
# In its own session a server outlives Ctrl-C for as long as its clients need it. The kernel ends
# it should the launcher be killed outright.
spawn() {
    local name=$1
    shift
    setsid setpriv --pdeathsig KILL env --chdir="$CLUSTER_DIR" "$@" >>"$CLUSTER_DIR/$name.log" 2>&1 &
    server_pids[$name]=$!
    echo $! >"$CLUSTER_DIR/$name.pid"
    # Or else the shell would report each kill.
    disown
}

start_redis() {
    spawn redis redis-server --port "$REDIS_PORT" --bind 127.0.0.1 --save ''
}

start_namenode() {
    if [ ! -d "$CLUSTER_DIR/hadoop/dfs/name" ]; then
        "${hdfs_java[@]}" "$NAMENODE" -format -nonInteractive &>"$CLUSTER_DIR/namenode.log" || give_up namenode
    fi
    spawn namenode "${hdfs_java[@]}" "$NAMENODE" "${NAMENODE_OPTIONS[@]}"
}

start_datanode() {
    spawn datanode "${hdfs_java[@]}" org.apache.hadoop.hdfs.server.datanode.DataNode
}

start_hive() {
    # Other jars hold rival versions of these two's classes.
    local first=("$JARS"/hive/hive-exec-*.jar "$JARS"/hive/log4j-slf4j-impl-*.jar) IFS=:
    HIVE_PASSWORD=$hive_password HIVE_AUTHENTICATION=CUSTOM HADOOP_HOME=$CLUSTER_DIR \
        spawn hive "${java[@]}" -Xmx4g -XX:+UseParallelGC -Dhive.root.logger=console \
        -cp "$SETTINGS:$JARS/classes:${first[*]}:$JARS/hive/*" org.apache.hive.service.server.HiveServer2
}

ask() {
    curl -q --silent --noproxy '*' --max-time 20 "$@"
}

probe_redis() {
    redis-cli -p "$REDIS_PORT" ping
}

probe_namenode() {
    ask --fail "http://$PROBED_NAMENODE:$NAMENODE_HTTP_PORT/webhdfs/v1/?op=GETFILESTATUS&user.name=$user"
}

# Only a write shows that the DataNode has registered and that safe mode is over.
probe_datanode() {
    ask --fail --location --upload-file /etc/debian_version \
        "http://$PROBED_NAMENODE:$NAMENODE_HTTP_PORT/webhdfs/v1/tmp/probe?op=CREATE&overwrite=true&user.name=$user"
}

probe_hive() {
    ask "http://127.0.0.1:$HIVE_HTTP_PORT/"
}

give_up() {
    tail -n 40 "$CLUSTER_DIR/$1.log" >&2
    echo "docker/cluster: $1 did not start; the end of its log is above" >&2
    exit 1
}

await_server() {
    local limit=$((SECONDS + START_LIMIT_S))
    until "probe_$1" &>/dev/null; do
        if ((SECONDS > limit)) || ! kill -0 "${server_pids[$1]}" 2>/dev/null; then give_up "$1"; fi
        sleep 0.3
    done
}

# Starts them side by side, and returns when all work.
start_servers() {
    local name
    for name; do "start_$name"; done
    for name; do await_server "$name"; done
}

# No state is worth a clean shutdown, which can take HiveServer2 minutes.
kill_server() {
    kill -KILL "${server_pids[$1]}" 2>/dev/null || return 0
    while kill -0 "${server_pids[$1]}" 2>/dev/null; do sleep 0.05; done
}
