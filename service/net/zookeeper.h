/* Reads ZooKeeper, through libzookeeper. Any thread may call. */
#pragma once
#include "base/deadline.h"

/* The data of each child of a node, as text, from the first of the hosts that answers. */
WP_MUST_USE GStrv wp_zookeeper_children(GStrv hosts, const char *path, const WpDeadline *deadline, GError **error);
