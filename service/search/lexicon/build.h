/* Builds a version's lexicon with two external sorts: the uses by their names, and then the names by their terms. */
#pragma once
#include "base/checked_file.h"
#include "base/deadline.h"
#include "index/cached_file.h"

/* A WpContentWriter. Its context is the array of the version's indexes. */
WP_MUST_USE bool wp_lexicon_write(void *indexes, WpCheckedWriter *file, WpBuildLimits limits,
                                  const WpDeadline *deadline, GError **error);
