/* What somebody may have meant by a `tag` that is on no place. */
#pragma once
#include "model/filter.h"

/* Whether some place has the key, or for a value that is not NULL, the key with that value. */
typedef bool WpTagExists(void *context, const char *key, const char *value);

/* For a WP_FILTER_TAG. If it, or one of its values, is on no place and another spelling is on some, returns the
 * parameters to send instead. Otherwise NULL. */
char *wp_tag_respell(const WpFilter *tag, WpTagExists *exists, void *context);
