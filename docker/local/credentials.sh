# shellcheck shell=bash
# A Kerberos realm and a certificate authority that last as long as the cluster. Source it after servers.sh.

export REALM=WAYPOST.TEST

configure_realm() {
    choose_ports KDC_PORT
    export KRB5_CONFIG=$CLUSTER_DIR/krb5.conf KRB5_KDC_PROFILE=$CLUSTER_DIR/krb5.conf
    export KRB5CCNAME=FILE:$CLUSTER_DIR/alice.tickets KRB5RCACHEDIR=$CLUSTER_DIR
    # By default an expired ticket would be honoured for five minutes more.
    cat >"$KRB5_CONFIG" <<END
[libdefaults]
    default_realm = $REALM
    clockskew = 10
    dns_canonicalize_hostname = false
    dns_lookup_kdc = false
    qualify_shortname = ""
    rdns = false
    udp_preference_limit = 1
[realms]
    $REALM = {
        kdc = 127.0.0.1:$KDC_PORT
        kdc_listen = 127.0.0.1:$KDC_PORT
        kdc_tcp_listen = 127.0.0.1:$KDC_PORT
        database_name = $CLUSTER_DIR/principals
        key_stash_file = $CLUSTER_DIR/master.key
        supported_enctypes = aes256-cts-hmac-sha1-96:normal
    }
[logging]
    kdc = STDERR
END
}

# The users are alice and brief, whose tickets last a minute.
make_principals() {
    /usr/sbin/kdb5_util create -s -P "$(random_secret)" || return
    /usr/sbin/kadmin.local <<END
addprinc -randkey hdfs/localhost
addprinc -randkey hive/localhost
addprinc -randkey HTTP/localhost
addprinc -randkey alice
addprinc -randkey -maxlife 1m brief
ktadd -k "$CLUSTER_DIR/servers.keytab" hdfs/localhost hive/localhost HTTP/localhost
ktadd -k "$CLUSTER_DIR/alice.keytab" alice
ktadd -k "$CLUSTER_DIR/brief.keytab" brief
END
}

start_kdc() {
    [ -e "$CLUSTER_DIR/principals" ] || make_principals &>"$CLUSTER_DIR/kdc.log" || give_up kdc
    spawn kdc /usr/sbin/krb5kdc -n
}

probe_kdc() {
    kinit -k -t "$CLUSTER_DIR/alice.keytab" alice &&
        as_superuser kinit -k -t "$CLUSTER_DIR/servers.keytab" hdfs/localhost
}

as_superuser() {
    KRB5CCNAME=FILE:$CLUSTER_DIR/hdfs.tickets "$@"
}

# The servers' certificate names localhost only, so 127.0.0.1 is a wrong host name for them.
make_certificates() (
    cd "$CLUSTER_DIR" || exit
    local request=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 30)
    "${request[@]}" -subj '/CN=Waypost test authority' -keyout ca.key -out ca.pem &&
        "${request[@]}" -subj /CN=localhost -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem \
            -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost &&
        openssl pkcs12 -export -in server.pem -inkey server.key -passout env:KEYSTORE_PASSWORD -out server.p12
)

configure_tls() {
    KEYSTORE_PASSWORD=$(random_secret)
    export KEYSTORE_PASSWORD CLUSTER_CA_FILE=$CLUSTER_DIR/ca.pem
    make_certificates &>"$CLUSTER_DIR/openssl.log" || give_up openssl
}
