/* `waypost serve` on a thread of this process, over a copy of the stored format's fixture. It stops at exit. */
#pragma once
#include "base/bytes.h"

/* Appends the whole reply to a GET of the target. The first call starts the server. */
void server_get(const char *target, WpBytes *reply);
