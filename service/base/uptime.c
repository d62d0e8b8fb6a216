#include "base/uptime.h"
#include <glib.h>
#include <stdbool.h>

WpUptime wp_uptime_now(void)
{
    WpUptime now = {.us = g_get_monotonic_time()};
    g_autofree char *boot = NULL;
    if (g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
        g_strlcpy(now.boot, boot, sizeof now.boot);
    return now;
}

int64_t wp_uptime_between_us(const WpUptime *earlier, const WpUptime *later, int64_t unknown_us)
{
    const bool comparable = *later->boot && g_str_equal(earlier->boot, later->boot) && earlier->us <= later->us;
    return comparable ? later->us - earlier->us : unknown_us;
}
