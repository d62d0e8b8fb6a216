# shellcheck shell=bash
# A network namespace that has only loopback, for servers that listen on every address.

# The host's name must resolve in there, and be the one in the certificate and the principals.
# shellcheck disable=SC2016
PREPARE_NAMESPACE='PATH=$PATH:/usr/sbin ip link set lo up && hostname localhost && exec "$@"'

install_namespace_tools() {
    install_packages hostname iproute2 util-linux
}

# Replaces the shell with the command, which runs as the same user in a new namespace.
exec_isolated() {
    local unshare=(unshare --net --uts) prepare=(sh -c "$PREPARE_NAMESPACE" sh)
    local unprivileged=(--user --map-current-user --keep-caps) name
    for name in {http,https,all}_proxy; do unset "$name" "${name^^}"; done

    if "${unshare[@]}" true 2>/dev/null; then
        exec "${unshare[@]}" "${prepare[@]}" "$@"
    elif "${unshare[@]}" "${unprivileged[@]}" "${prepare[@]}" true 2>/dev/null; then
        exec "${unshare[@]}" "${unprivileged[@]}" "${prepare[@]}" \
            setpriv --inh-caps -all --ambient-caps -all "$@"
    elif [ "$(id -u)" != 0 ] && command -v sudo >/dev/null; then
        exec sudo --preserve-env "${unshare[@]}" "${prepare[@]}" \
            setpriv --reuid "$(id -u)" --regid "$(id -g)" --init-groups \
            env "PATH=$PATH" "HOME=$HOME" "USER=$(id -un)" "LOGNAME=$(id -un)" "$@"
    fi
    echo "docker/cluster: cannot make a network namespace; that takes root, sudo or user namespaces" >&2
    exit 1
}
