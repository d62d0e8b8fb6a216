/* The part sink that writes straight into the store. */
#pragma once
#include "model/progress.h"
#include "storage/part_sink.h"
#include "storage/publish.h"

/* It writes on threads of its own, so that encoding need not wait for the disk or the network. At most `buffer_size`
 * bytes wait for them, or one part if that is larger. It borrows its arguments. */
WpPartSink *wp_store_sink_new(const WpNewVersion *target, uint64_t buffer_size, WpProgress *progress,
                              const WpDeadline *deadline);
