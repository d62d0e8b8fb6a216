/* The line that --access-log writes for each request. */
#pragma once
#include "http/request.h"

/* It leaves out the query string and the headers, which may hold a token or somebody's position. */
void wp_access_log_write(const WpRequest *request, int64_t took_us);
