/* The engine that answers queries with HiveQL. */
#pragma once
#include "catalog/engine.h"
#include "cluster/hive/tables.h"

/* It borrows its arguments. Free it with g_free. */
WpEngine *wp_hive_engine_new(WpHive *hive, WpHiveTables *tables, const char *database, WpStore *store);
