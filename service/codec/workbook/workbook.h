/* Prepares a workbook for GDAL, which ignores most of a cell's format, and so would drop a postcode's leading zeros and
 * some times of day. */
#pragma once
#include "base/source.h"

/* Copies an XLSX or an ODS to the file, with each such cell as the text that the sheet shows. */
WP_MUST_USE bool wp_workbook_copy_as_shown(const WpSource *source, WpFd out, const WpDeadline *deadline,
                                           GError **error);
