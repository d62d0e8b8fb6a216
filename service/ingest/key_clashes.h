/* A row's id is a hash of its key, so two keys can collide. One of them then takes a second id. A file of 100 million
 * keys has a collision two times in five. It shows only once all keys are sorted, so the file is then read again. */
#pragma once
#include "base/bytes.h"
#include <pthread.h>

/* It starts as WP_NO_KEY_CLASHES. */
typedef struct {
    pthread_mutex_t mutex;
    GHashTable *keys, *ids; /* the second has their first ids, and spares the other keys a copy */
    bool are_settled;       /* the file is being read again */
} WpKeyClashes;

#define WP_NO_KEY_CLASHES ((WpKeyClashes){.mutex = PTHREAD_MUTEX_INITIALIZER})

void wp_key_clashes_clear(WpKeyClashes *clashes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpKeyClashes, wp_key_clashes_clear)

/* Notes that two keys have one id. False if they are settled already. Any thread may call this one. */
bool wp_key_clashes_note(WpKeyClashes *clashes, const char *one, const char *other);

/* Whether the key, which would have this id, must take its second id. */
bool wp_key_clashes_have(const WpKeyClashes *clashes, int64_t id, WpSpan key);

static inline bool wp_key_clashes_are_new(const WpKeyClashes *clashes)
{
    return clashes->keys && !clashes->are_settled;
}
