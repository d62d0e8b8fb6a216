/* An external sort of records by a 64-bit key.
 *
 * Threads add records to sorted runs, which go to disk once the memory allowance is used. The key space is then cut
 * into slices, and any thread can collect any slice, as often as it likes. Neither the cuts nor the order depend on
 * which thread added what. */
#pragma once
#include "base/error.h"
#include "base/sort/radix.h"
#include "base/vector.h"

enum { WP_SORT_RECORD_MAX = 32 << 20, WP_SLICE_BYTES_MAX = 64 << 20 };

typedef struct WpSorter WpSorter;

/* A range of sort keys, both ends included, and the number of records in it. */
typedef struct {
    uint64_t first_key, last_key;
    size_t count;
} WpSlice;

typedef WP_VECTOR(WpSlice) WpSlices;

#define WP_SLICE_OF_ALL ((WpSlice){.last_key = UINT64_MAX})

/* Spills to a nameless file in `folder`. */
WpSorter *wp_sorter_new(const char *folder, uint64_t memory, unsigned threads);
/* The same with runs of a given size, which is a multiple of 8. */
WpSorter *wp_sorter_new_with_runs(const char *folder, uint64_t memory, unsigned threads, size_t run_size);
void wp_sorter_free(WpSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpSorter, wp_sorter_free)

/* Gives a new sorter a file for each of up to 16 ranges of keys, so that it can give back its disk as it is read. */
void wp_sorter_spill_by_range(WpSorter *sorter, unsigned ranges);

/* Says that no lower key will be read again. One thread may call while others read the rest of a closed sorter. */
void wp_sorter_release_before(WpSorter *sorter, uint64_t key);

/* Room for a record, to be filled before this thread's next call. */
WP_MUST_USE void *wp_sorter_add(WpSorter *sorter, unsigned thread, uint64_t key, size_t size, GError **error);

/* Does now the sorting and writing that the next records, of about so many bytes together, would cause. It is for a
 * thread that will add those under a lock. */
WP_MUST_USE bool wp_sorter_make_room(WpSorter *sorter, unsigned thread, size_t size, GError **error);

/* Drops every record. No thread may be adding any. */
void wp_sorter_reset(WpSorter *sorter);

/* Sorts the last runs. No record may be added afterwards. */
WP_MUST_USE bool wp_sorter_close(WpSorter *sorter, GError **error);

/* Splits a slice of a closed sorter, and appends the smaller slices in order. Each keeps to both limits, unless more
 * records than that share one key. All but the last are about half full or more. Each ends on the roundest key. */
void wp_sorter_split(const WpSorter *sorter, WpSlice whole, size_t max_count, uint64_t max_bytes, WpSlices *slices);

/* Closes the sorter and splits all of it, into slices of at most WP_SLICE_BYTES_MAX. */
WP_MUST_USE bool wp_sorter_cut(WpSorter *sorter, size_t max_count, WpSlices *slices, GError **error);

/* The slice's entries in order, for the caller to free. `compare_ties` gets two WpSortEntry with equal keys. With NULL,
 * they are in any order. */
WP_MUST_USE WpSortEntry *wp_sorter_collect(const WpSorter *sorter, WpSlice slice, GCompareFunc compare_ties);

/* The slice of the keys from the first through the last. */
WpSlice wp_sorter_slice(const WpSorter *sorter, uint64_t first_key, uint64_t last_key);

/* Visits a slice's records in no order. It is for a slice that is too large to collect. */
typedef bool (*WpRecordVisitor)(void *context, const void *record, GError **error);
WP_MUST_USE bool wp_sorter_visit(const WpSorter *sorter, WpSlice slice, WpRecordVisitor visit, void *context,
                                 GError **error);
