/* Goes through the names of a row, folded. Each item of a list is one, and so is a name's form in Latin letters. */
#pragma once
#include "model/batch.h"

/* A city has hundreds of translations, and any short start is that of one. So they count only from so many bytes. */
enum { WP_TRANSLATION_PREFIX_MIN = 4 };

/* It starts as {0}, and can serve many rows in turn. */
typedef struct {
    bool skips_translations;
    uint32_t pair; /* of the current name */
    WpSpan folded;
    bool is_romanized;
    bool is_translation; /* it is one of many, and not the English one */
    /* Private. */
    const WpBatch *batch;
    WpRange tags;
    bool has_many;
    WpSpan lines, items;
    WpBytes own, romanized;
} WpRowNames;

void wp_row_names_begin(WpRowNames *names, const WpBatch *batch, uint32_t row);

/* False after the last. A name is never empty. */
bool wp_row_names_next(WpRowNames *names);

static inline void wp_row_names_clear(WpRowNames *names)
{
    wp_bytes_clear(&names->own);
    wp_bytes_clear(&names->romanized);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpRowNames, wp_row_names_clear)

/* Whether a search takes this for a name, though the filter `q` does not. */
static inline bool wp_is_further_name(WpKnownKey key)
{
    return key == WP_KEY_AIRPORT_CODE || key == WP_KEY_ADDR_FULL || key == WP_KEY_ADDR_HOUSENAME;
}
