# shellcheck shell=bash
# Installs HBase and Pig. It may be sourced from any folder.

NEIGHBOURS=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
NEIGHBOUR_JARS=$(readlink -m "$NEIGHBOURS/../../.cache/neighbours")
export JAVA_HOME=/usr/lib/jvm/default-java

# shellcheck source=scripts/setup.sh
source "$NEIGHBOURS/../../scripts/setup.sh"

# install_neighbour hbase|pig
install_neighbour() {
    local jars=$NEIGHBOUR_JARS/$1
    install_packages curl default-jdk-headless maven
    mkdir -p "$NEIGHBOUR_JARS"
    (
        flock 9
        cmp -s "$NEIGHBOURS/pom.xml" "$jars/fetched.xml" && exit
        echo "Fetching the jars of $1, about 100 MB" >&2
        rm -rf "$jars"
        mvn --batch-mode --quiet --file "$NEIGHBOURS/pom.xml" --activate-profiles "$1" \
            dependency:copy-dependencies -DincludeScope=runtime -Dmaven.artifact.threads=16 \
            -DoutputDirectory="$jars" -DmarkersDirectory="$jars/markers" >&2
        cp "$NEIGHBOURS/pom.xml" "$jars/fetched.xml"
    ) 9>"$NEIGHBOUR_JARS/$1.lock"
}
