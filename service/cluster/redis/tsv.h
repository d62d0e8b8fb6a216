/* The pump and the drain for the protocol of pb2redis and Redis2hdfs. docs/cluster.md describes it. */
#pragma once
#include "cluster/redis/client.h"
#include "ingest/ingest.h"
#include "storage/store.h"

/* Returns once every chunk was taken from the queue. */
WP_MUST_USE bool wp_tsv_pump(WpRedis *redis, const WpIngest *ingest, uint64_t chunk_size, GError **error);

/* Returns once a reader has come and gone and every chunk is in the store's root. */
WP_MUST_USE bool wp_tsv_drain(WpRedis *redis, WpStore *store, const WpDeadline *deadline, GError **error);
