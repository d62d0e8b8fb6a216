/* The ETag of one row, and the conditions on it that an edit may have (RFC 9110, 13.1). */
#pragma once
#include "http/request.h"
#include "model/query.h"

/* It depends only on what is stored of the row, so it outlives the versions that leave the row alone. */
void wp_reply_row_etag(WpRequest *request, const WpHit *row);

/* Fails unless If-Match and If-None-Match hold. The row has no batch if there is none. */
WP_MUST_USE bool wp_request_check_conditions(const WpRequest *request, const WpHit *row, GError **error);
