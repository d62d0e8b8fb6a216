/* What --hive names: servers, or the ZooKeeper that lists them, and how to log in. */
#pragma once
#include "net/server_url.h"

/* The parsed value of --hive. It starts as {0}. */
typedef struct {
    GStrv hosts;     /* HOST:PORT of the servers, or of ZooKeeper */
    char *namespace; /* in ZooKeeper, with a slash before it; NULL for servers named directly */
    char *path, *user, *password, *principal, *database; /* each may be NULL */
    bool tls;
} WpHiveTarget;

/* Takes an http, https, zk or jdbc:hive2 URL. An error never repeats a value from it. */
WP_MUST_USE bool wp_hive_target_parse(WpHiveTarget *target, const char *url, GError **error);
void wp_hive_target_clear(WpHiveTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpHiveTarget, wp_hive_target_clear)
