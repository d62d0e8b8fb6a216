/* Starts a checkpoint of each dataset whose changes have waited long enough, or have outgrown their memory. */
#pragma once

#include "jobs/queue.h"

typedef struct WpCheckpointer WpCheckpointer;

/* It borrows what the arguments point to. */
WpCheckpointer *wp_checkpointer_new(const WpJobQueueSettings *settings, WpJobQueue *jobs);
/* Interrupts the checkpoints that are under way. */
void wp_checkpointer_free(WpCheckpointer *checkpointer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpCheckpointer, wp_checkpointer_free)
