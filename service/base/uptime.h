/* Moments that processes on one machine can compare, and that setting the clock does not disturb. */
#pragma once
#include <stdint.h>

/* A moment, as the time since one boot of one machine. */
typedef struct {
    char boot[37]; /* the kernel's random id for this boot; empty if it is unknown */
    int64_t us;    /* on the monotonic clock */
} WpUptime;

WpUptime wp_uptime_now(void);

/* The time between the two, or `unknown_us` if they are not from one boot of one machine. */
int64_t wp_uptime_between_us(const WpUptime *earlier, const WpUptime *later, int64_t unknown_us);
