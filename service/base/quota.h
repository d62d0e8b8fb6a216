/* A limit on something that threads share, such as bytes or open files. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The limit, and how much of it all holders have taken. It starts as {limit}. */
typedef struct {
    uint64_t limit;
    _Atomic uint64_t used;
} WpQuota;

/* Changes one holder's share from *held to `wanted`. False, with nothing changed, if that would pass the limit. */
static inline bool wp_quota_hold(WpQuota *quota, uint64_t *held, uint64_t wanted)
{
    if (wanted == *held) return true;
    const uint64_t change = wanted - *held; /* it wraps around when the share shrinks */
    uint64_t used = atomic_load(&quota->used);
    do
        if (wanted > *held && used + change > quota->limit) return false;
    while (!atomic_compare_exchange_weak(&quota->used, &used, used + change));
    *held = wanted;
    return true;
}
