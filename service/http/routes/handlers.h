/* The handlers that the table of routes names. */
#pragma once
#include "http/request.h"

/* Whether the caller may read the dataset only because OSM data is public by default. Such a caller must not see
 * older versions that held a table. */
bool wp_request_sees_only_osm(const WpRequest *request, const char *dataset);

typedef bool WpHandler(WpRequest *request, GError **error);

WpHandler wp_handle_near, wp_handle_count, wp_handle_categories, wp_handle_reverse, wp_handle_route,
    wp_handle_isochrone, wp_handle_search;
WpHandler wp_handle_photon_search, wp_handle_photon_structured, wp_handle_photon_reverse, wp_handle_photon_status;
WpHandler wp_handle_nominatim_search, wp_handle_nominatim_reverse, wp_handle_nominatim_lookup,
    wp_handle_nominatim_status;
WpHandler wp_handle_near_file, wp_handle_count_file, wp_handle_search_file, wp_handle_reverse_file;
WpHandler wp_handle_dataset_list, wp_handle_dataset, wp_handle_dataset_patch, wp_handle_dataset_delete,
    wp_handle_versions, wp_handle_rollback;
WpHandler wp_begin_job_submit, wp_handle_job_submit, wp_handle_upload, wp_handle_upload_delete, wp_handle_export,
    wp_handle_checkpoint, wp_handle_job_list, wp_handle_job, wp_handle_job_cancel, wp_handle_bad_rows;
WpHandler wp_handle_sql;
WpHandler wp_handle_region_list, wp_handle_regions, wp_begin_regions_put, wp_handle_regions_put,
    wp_handle_regions_delete;
WpHandler wp_handle_health, wp_handle_ready, wp_handle_metrics;
WpHandler wp_handle_page, wp_handle_asset, wp_handle_openapi_json, wp_handle_tile;
WpHandler wp_handle_landing, wp_handle_conformance, wp_handle_collection_list, wp_handle_collection, wp_handle_items,
    wp_handle_item;
WpHandler wp_handle_item_edit;
WpHandler wp_handle_feed_put, wp_handle_feed, wp_handle_feed_delete;
WpHandler wp_handle_along, wp_handle_download, wp_handle_queryables, wp_handle_tilejson;
WpHandler wp_handle_iceberg_config, wp_handle_iceberg_namespaces, wp_handle_iceberg_namespace, wp_handle_iceberg_tables,
    wp_handle_iceberg_table;
