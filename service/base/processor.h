/* Lets a hot function use instructions that not every processor has. */
#pragma once

/* The function is compiled twice, and the loader chooses. ThreadSanitizer is not ready yet when that happens. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WP_WITH_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define WP_WITH_AVX2
#endif
