# shellcheck shell=bash disable=SC2034  # servers.sh reads the settings
# The plain cluster, with SQL-standard authorization in Hive. Source it after servers.sh.

source docker/local/plain_cluster.sh

JVM_FLAGS=("${QUICK_START[@]}" -Dhive.security.authorization.enabled=true
    -Dhive.security.authorization.manager=org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory
    -Dhive.security.authenticator.manager=org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator)
# Hive checks a table's location in its user's name.
NAMENODE_OPTIONS=("-Dhadoop.proxyuser.$(id -un)."{hosts,users}'=*')
