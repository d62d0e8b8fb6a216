/* Finds the servers that a target stands for. */
#pragma once
#include "base/deadline.h"
#include "cluster/hive/target.h"

/* At least one WpAddress, each with the target's login. */
WP_MUST_USE GArray *wp_hive_discover(const WpHiveTarget *target, const WpWatch *watch, GError **error);
