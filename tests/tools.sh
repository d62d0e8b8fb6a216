# shellcheck shell=bash
# Set-up that the tests, the linters and the benchmarks share. Source it from the repository's root.

# shellcheck source=scripts/setup.sh
source scripts/setup.sh

export PYTHONPYCACHEPREFIX=$PWD/.cache/pycache
# shellcheck disable=SC2054 # the comma is part of one argument
SANITIZED=(-DWAYPOST_SANITIZE=address,undefined -DWAYPOST_WERROR=ON -DWAYPOST_TESTS=ON)

# Leaves the pinned Python packages in .cache/venv.
install_python_tools() {
    cmp -s tests/requirements.txt .cache/venv/installed.txt && return
    install_packages python3 python3-venv
    /usr/bin/python3 -m venv .cache/venv
    .cache/venv/bin/pip install --quiet --no-compile --requirement tests/requirements.txt
    cp tests/requirements.txt .cache/venv/installed.txt
}

# Leaves the pinned JavaScript packages in tests/node_modules.
install_javascript_tools() {
    command -v node >/dev/null || install_packages nodejs
    cmp -s tests/package-lock.json tests/node_modules/installed.json && return
    command -v npm >/dev/null || install_packages npm
    (cd tests && npm ci --loglevel=error)
    cp tests/package-lock.json tests/node_modules/installed.json
}

# Debian would create and start a server of its own; the tests want only the programs.
install_postgresql() (
    if [ ! -x /usr/lib/postgresql/15/bin/postgres ]; then
        as_root=()
        [ "$(id -u)" = 0 ] || as_root=(sudo)
        setting=/etc/postgresql-common/createcluster.d/waypost-tests.conf
        install_packages postgresql-common
        trap '"${as_root[@]}" rm -f "$setting"' EXIT
        echo 'create_main_cluster = false' | "${as_root[@]}" install -D -m 644 /dev/stdin "$setting"
        install_packages postgresql-15
    fi
    install_packages postgresql-15-postgis-3 postgresql-15-postgis-3-scripts
)

# Debian has no MinIO. Without micromamba, the tests that need it are skipped.
install_minio() {
    [ -x .cache/minio/bin/minio ] || ! command -v micromamba >/dev/null ||
        micromamba create --yes --quiet --prefix "$PWD/.cache/minio" --channel conda-forge minio-server >&2
}

build_sanitized() {
    install_build_packages
    install_packages libcmocka-dev
    build_waypost build/sanitize "${SANITIZED[@]}"
}

build_release() {
    install_build_packages
    build_waypost build/release
}

build_thread_sanitized() {
    install_build_packages
    build_waypost build/thread -DWAYPOST_SANITIZE=thread
}

install_graphhopper() {
    install_packages default-jdk-headless maven
    [ -f .cache/graphhopper/graphhopper-web.jar ] ||
        mvn --batch-mode --quiet dependency:copy -Dartifact=com.graphhopper:graphhopper-web:11.0 \
            -Dmdep.stripVersion -DoutputDirectory=.cache/graphhopper >&2
}
