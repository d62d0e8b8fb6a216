/* A request's reply. Handlers append to `request->reply`, or use these. */
#pragma once
#include "http/request.h"

#define WP_TYPE_JSON "application/json"
#define WP_TYPE_GEOJSON "application/geo+json"

void wp_reply_header(WpRequest *request, const char *name, const char *value);

/* Takes the JSON over. NULL passes a failure on: the result is false. */
bool wp_reply_json(WpRequest *request, json_t *json);

/* Replaces the reply with a problem (RFC 9457). This is the one place that gives errors their status. */
void wp_reply_problem(WpRequest *request, const GError *error);

/* Compresses a large reply, if the client takes gzip. */
void wp_reply_compress(WpRequest *request);

enum MHD_Result wp_reply_queue(WpRequest *request);
