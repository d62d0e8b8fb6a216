/* Shares out the memory of one import. */
#pragma once
#include "model/place.h"

/* An import may overrun a --memory that is below this. */
#define WP_IMPORT_MEMORY_MIN ((uint64_t)128 << 20)

/* The resources that one import may use. */
typedef struct {
    unsigned threads;
    uint32_t part_rows;
    uint64_t memory;      /* in bytes, like the next */
    uint64_t buffer_size; /* the parts that may wait for the store */
} WpIngestLimits;

/* What each step gets. The sizes are in bytes. */
typedef struct {
    unsigned threads;
    uint64_t sorters[WP_STORED_LAYER_END];
    uint64_t network;
    uint64_t reading;
    /* Once the file is read, these three take over the memory of `reading`. */
    uint64_t waiting_parts, each_part, terms;
    uint64_t lexicon;          /* it reuses the memory of the parts, once those are made */
    uint64_t rows_on_one_spot; /* the most rows with one position, since those cannot be split into parts */
} WpBudget;

WpBudget wp_budget_of(WpIngestLimits limits);

/* Gives the roads and their network a share of what the other layers have. */
void wp_budget_make_room_for_roads(WpBudget *budget);
