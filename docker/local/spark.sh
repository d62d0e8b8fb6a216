# shellcheck shell=bash
# Apache Spark, from PyPI. Source it from the repository's root.

# shellcheck source=scripts/setup.sh
source scripts/setup.sh

SPARK_VERSION=4.3.0
SPARK=$PWD/.cache/spark

# Iceberg has no jar yet for the version above.
SPARK_FOR_ICEBERG=4.1.1
ICEBERG_JAR=org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0

# install_spark [VERSION FOLDER] leaves pyspark importable with PYTHONPATH=FOLDER, which is .cache/spark by default.
# shellcheck disable=SC2120
install_spark() {
    local version=${1:-$SPARK_VERSION} folder=${2:-$SPARK}
    install_packages ca-certificates default-jdk-headless python3-pip
    mkdir -p "${folder%/*}"
    (
        flock 9
        [ ! -d "$folder/pyspark-$version.dist-info" ] || exit 0
        echo "Fetching Spark $version, about 450 MB" >&2
        rm -rf "$folder" "$folder.new"
        /usr/bin/python3 -m pip install --quiet --no-compile --no-cache-dir --root-user-action=ignore \
            --target "$folder.new" "pyspark==$version" >&2 || exit
        mv "$folder.new" "$folder"
    ) 9>"$folder.lock"
}

install_spark_with_iceberg() {
    local folder=$SPARK-iceberg/pyspark/jars
    install_spark "$SPARK_FOR_ICEBERG" "$SPARK-iceberg"
    install_packages maven
    compgen -G "$folder/iceberg-*-${ICEBERG_JAR##*:}.jar" >/dev/null ||
        mvn --batch-mode --quiet dependency:copy -Dartifact="$ICEBERG_JAR" -DoutputDirectory="$folder" >&2
}
