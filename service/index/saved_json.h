/* A small fact about the version's own layer that takes all its segments to find, and so is saved beside them. */
#pragma once
#include "index/index.h"

typedef json_t *(*WpSegmentsSurvey)(WpIndex *index, const WpSegments *segments, const WpDeadline *deadline,
                                    GError **error);

/* Reads the file with this name. If that is missing or damaged, it runs the survey and saves its result. */
WP_MUST_USE json_t *wp_index_saved_json(WpIndex *index, const char *name, WpSegmentsSurvey survey,
                                        const WpDeadline *deadline, GError **error);
