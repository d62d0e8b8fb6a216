# shellcheck shell=bash disable=SC2034,SC2154  # it shares variables with servers.sh
# The plain cluster, with Hive 3.1.3 on Java 8. Source it after servers.sh.

source docker/local/plain_cluster.sh

JVM_FLAGS=("${QUICK_START[@]}")

fetch_hive3() {
    [ -x "$JARS/java8/bin/java" ] || micromamba create --yes --quiet --prefix "$JARS/java8" --channel conda-forge openjdk=8 >&2
    cmp -s docker/local/hive3.pom.xml "$JARS/hive3/fetched.xml" && return
    rm -rf "$JARS/hive3"
    mvn --batch-mode --quiet --file docker/local/hive3.pom.xml dependency:copy-dependencies -DincludeScope=runtime \
        -Dmaven.artifact.threads=16 -DoutputDirectory="$JARS/hive3" -DmarkersDirectory="$JARS/markers" >&2
    cp docker/local/hive3.pom.xml "$JARS/hive3/fetched.xml"
}

install_extras() {
    (
        flock 9
        fetch_hive3
    ) 9>"$JARS/lock"
}

start_hive() {
    local first=("$JARS"/hive3/hive-exec-*.jar) options=(
        hive.execution.engine=mr "hive.server2.thrift.http.port=$HIVE_HTTP_PORT" hive.server2.thrift.bind.host=127.0.0.1
        hive.server2.authentication=NONE "javax.jdo.option.ConnectionURL=jdbc:derby:$CLUSTER_DIR/metastore;create=true"
    )
    HADOOP_HOME=$CLUSTER_DIR spawn hive "$JARS/java8/bin/java" -Xmx1g -XX:-UsePerfData "-Djava.io.tmpdir=$CLUSTER_DIR" \
        "${options[@]/#/-D}" -Dhive.root.logger=console -cp "$SETTINGS:${first[0]}:$JARS/hive3/*" \
        org.apache.hive.service.server.HiveServer2
}
