/* Lists the files of a folder as the parts of a source. */
#pragma once
#include "base/source.h"

enum { WP_SOURCE_PARTS_MAX = 100000, WP_SOURCE_DEPTH_MAX = 8 };

/* Makes it a source with no parts so far, and returns those. */
WpSourceParts *wp_source_open_parts(WpSource *source, const char *name, WpSourceParts settings);

/* Whether a path is to be left out, as Hadoop leaves out _SUCCESS and hidden files. A table format that lists its own
 * files is refused, since its folder also has rows that were deleted. */
WP_MUST_USE bool wp_source_part_is_hidden(const char *name, bool *is_hidden, GError **error);

/* Leaves out a file that is hidden or empty. */
WP_MUST_USE bool wp_source_add_part(WpSource *source, const char *name, uint64_t size, const char *stamp,
                                    GError **error);

/* Puts the parts in the order of their names. Fails if there are none. */
WP_MUST_USE bool wp_source_end_parts(WpSource *source, GError **error);

/* Opens a local file, or a folder with the files in and below it. With `is_confined`, the path is a real one, and no
 * link in the folder may lead out of it. */
WP_MUST_USE bool wp_source_open_file_or_folder(WpSource *source, const char *path, bool is_confined, GError **error);
