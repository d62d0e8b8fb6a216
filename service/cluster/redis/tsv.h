/* The two halves in the protocol of pb2redis and Redis2hdfs. docs/migrating.md describes it. */
#pragma once
#include "ingest/ingest.h"

/* Returns once every chunk was taken from the queue. */
WP_MUST_USE bool wp_tsv_pump(const WpImport *import, uint64_t chunk_size, const WpWatch *watch, GError **error);

/* Returns once a reader has come and gone and every chunk is in the store's root. */
WP_MUST_USE bool wp_tsv_drain(WpRedis *redis, WpStore *store, const WpWatch *watch, GError **error);
