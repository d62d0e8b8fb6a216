/* What a dry run keeps of a file. */
#pragma once
#include "model/place.h"
#include "model/progress.h"
#include <pthread.h>

/* The columns of a file, and its first rows. */
typedef struct {
    json_t *columns; /* what each was taken for, by its key */
    json_t *rows;
    bool is_addition;
    uint64_t added, changed, removed; /* of the dataset's rows, by that */
    pthread_mutex_t mutex;            /* for the rows */
    atomic_bool is_full;
} WpPreview;

void wp_preview_clear(WpPreview *preview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPreview, wp_preview_clear)

/* The use is such as "lat" or "tag". Any other use of a column beats "tag". It does nothing for a NULL preview. */
void wp_preview_note_column(WpPreview *preview, const char *key, const char *use);

/* Any thread may call this one. */
void wp_preview_add_row(WpPreview *preview, const WpPlaceView *place);
void wp_preview_forget_rows(WpPreview *preview);

json_t *wp_preview_json(const WpPreview *preview, const char *format, const WpProgress *progress);
