# shellcheck shell=bash
# Apache Spark, from PyPI. Source it from the repository's root.

# shellcheck source=scripts/setup.sh
source scripts/setup.sh

SPARK_VERSION=4.3.0
SPARK=$PWD/.cache/spark

# Leaves pyspark importable with PYTHONPATH=.cache/spark.
install_spark() {
    install_packages ca-certificates default-jdk-headless python3-pip
    mkdir -p "${SPARK%/*}"
    (
        flock 9
        [ ! -d "$SPARK/pyspark-$SPARK_VERSION.dist-info" ] || exit 0
        echo "Fetching Spark, about 450 MB" >&2
        rm -rf "$SPARK" "$SPARK.new"
        /usr/bin/python3 -m pip install --quiet --no-compile --no-cache-dir --root-user-action=ignore \
            --target "$SPARK.new" "pyspark==$SPARK_VERSION" >&2 || exit
        mv "$SPARK.new" "$SPARK"
    ) 9>"$SPARK.lock"
}
