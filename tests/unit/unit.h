/* cmocka with the headers that it needs first, and seeded randomness. */
#pragma once
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* TEST_SEED chooses other cases. */
static inline GRand *seeded_random(void)
{
    const char *given = g_getenv("TEST_SEED");
    const uint32_t seed = given ? (uint32_t)g_ascii_strtoull(given, NULL, 10) : 1;
    print_message("TEST_SEED=%u\n", seed);
    return g_rand_new_with_seed(seed);
}

/* Of any magnitude, and either sign. */
static inline int64_t random_integer(GRand *random, int max_bits)
{
    const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return (int64_t)bits >> g_rand_int_range(random, 64 - max_bits, 64);
}
