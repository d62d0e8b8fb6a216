/* Finds the servers that a target stands for. */
#pragma once
#include "base/deadline.h"
#include "cluster/hive/target.h"

/* Appends at least one address, each with the target's login. */
WP_MUST_USE bool wp_hive_discover(const WpHiveTarget *target, WpServerUrls *servers, const WpDeadline *deadline,
                                  GError **error);
