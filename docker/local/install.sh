# shellcheck shell=bash
# Installs the servers of the cluster without Docker. Source it from the repository's root.

# shellcheck source=scripts/setup.sh
source scripts/setup.sh

JARS=$PWD/.cache/cluster
# Hive 4.0 needs Debian's Java 17, whatever else is on PATH.
export JAVA_HOME=/usr/lib/jvm/default-java

fetch_jars() {
    local profile
    cmp -s docker/local/pom.xml "$JARS/fetched.xml" && return
    echo "Fetching Hadoop and Hive, about 350 MB" >&2
    for profile in hdfs hive; do
        rm -rf "${JARS:?}/$profile"
        # The shaded Hadoop clients repeat classes of the plain jars, with other signatures.
        mvn --batch-mode --quiet --file docker/local/pom.xml --activate-profiles "$profile" \
            dependency:copy-dependencies -DincludeScope=runtime -Dmaven.artifact.threads=16 \
            -DexcludeArtifactIds=hadoop-client-api,hadoop-client-runtime \
            -DoutputDirectory="$JARS/$profile" -DmarkersDirectory="$JARS/markers" >&2
    done
    cp docker/local/pom.xml "$JARS/fetched.xml"
}

compile_password_check() {
    [ "$JARS/classes/PasswordCheck.class" -nt docker/local/PasswordCheck.java ] ||
        "$JAVA_HOME/bin/javac" -proc:none -cp "$JARS/hive/*" -d "$JARS/classes" docker/local/PasswordCheck.java
}

install_jars() {
    install_packages default-jdk-headless maven
    mkdir -p "$JARS"
    (
        flock 9
        fetch_jars
        compile_password_check
    ) 9>"$JARS/lock"
}

install_cluster() {
    install_packages curl redis-server
    install_jars
}
