#include "search/words/vocabulary.h"
#include "base/threads.h"

enum { KEY_BYTES_MAX = 120, ENDING_BYTES_MAX = 8, STEM_MIN = 3, LANGUAGES_MAX = 1000 };

static pthread_rwlock_t cache_lock = PTHREAD_RWLOCK_INITIALIZER;
static GHashTable *cache; /* the lists by language, and NULL for a language that has none */

static bool find_cached(const char *language, const WpWordList **list)
{
    WP_READ_LOCKED(&cache_lock);
    return cache && g_hash_table_lookup_extended(cache, language, NULL, (void **)list);
}

static bool open_list(const char *language, const WpWordList *common, const WpWordList **list,
                      const WpDeadline *deadline, GError **error)
{
    /* Reading has a lock of its own, so that an event thread never waits for it. */
    static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
    if (find_cached(language, list)) return true;
    if (!wp_deadline_may_block(deadline, error)) return false;
    WP_LOCKED(&reading);
    if (find_cached(language, list)) return true;
    *list = wp_word_list_read(language, common);
    WP_WRITE_LOCKED(&cache_lock);
    if (!cache) cache = g_hash_table_new(g_str_hash, g_str_equal);
    if (*list || g_hash_table_size(cache) < LANGUAGES_MAX)
        g_hash_table_insert(cache, g_strdup(language), (void *)*list);
    return true;
}

bool wp_vocabulary_open(WpVocabulary *vocabulary, const char *languages, const WpDeadline *deadline, GError **error)
{
    *vocabulary = (WpVocabulary){0};
    g_autofree char *all = g_strconcat("* en ", languages, NULL);
    for (char *rest = all, *language; vocabulary->count < WP_WORD_LISTS_MAX && (language = strsep(&rest, " "));) {
        const WpWordList *list = NULL;
        if (*language && !open_list(language, vocabulary->items[0], &list, deadline, error)) return false;
        for (size_t i = 0; i < vocabulary->count; i++)
            if (vocabulary->items[i] == list) list = NULL;
        if (list) vocabulary->items[vocabulary->count++] = list;
    }
    return true;
}

static void find_key(const WpWordList *list, const char *key, WpRole last_role, WpMeanings *meanings)
{
    const WpMeaning *end = list->meanings.items + list->meanings.count;
    for (const WpMeaning *at = g_hash_table_lookup(list->firsts, key); at && at < end && g_str_equal(at->key, key);
         at++)
        if (at->role <= last_role) wp_vector_push(meanings, at);
}

void wp_vocabulary_find(const WpVocabulary *vocabulary, WpSpan words, WpMeanings *meanings)
{
    char key[KEY_BYTES_MAX + ENDING_BYTES_MAX];
    for (size_t i = 0; i < vocabulary->count && words.size <= KEY_BYTES_MAX; i++) {
        const WpWordList *list = vocabulary->items[i];
        *(char *)mempcpy(key, words.data, words.size) = '\0';
        const size_t before = meanings->count;
        find_key(list, key, WP_ROLE_END, meanings);
        /* A word that surely means something as it stands is no form of another. */
        bool is_known = false;
        for (size_t found = before; found < meanings->count; found++)
            is_known |= meanings->items[found]->role <= WP_ROLE_IN && meanings->items[found]->evidence >= WP_BY_NAME;
        WP_FOR_EACH (ending, &list->inflections) {
            const size_t size = strlen(ending->typed), stem = words.size - size;
            if (is_known || words.size < size + STEM_MIN || memcmp(words.data + stem, ending->typed, size) != 0)
                continue;
            stpcpy(mempcpy(key, words.data, stem), ending->other);
            find_key(list, key, WP_ROLE_DAY, meanings);
            if (i) find_key(vocabulary->items[0], key, WP_ROLE_DAY, meanings);
        }
    }
}

void wp_vocabulary_complete(const WpVocabulary *vocabulary, WpSpan start, WpEvidence least, WpMeanings *meanings)
{
    for (size_t i = 0; i < vocabulary->count; i++) {
        const WpMeaning *at = vocabulary->items[i]->meanings.items, *end = at + vocabulary->items[i]->meanings.count;
        for (size_t count = end - at; count; count /= 2)
            at += strncmp(at[count / 2].key, start.data, start.size) < 0 ? count - count / 2 : 0;
        for (; at < end && strncmp(at->key, start.data, start.size) == 0; at++)
            if (at->role <= WP_ROLE_IN && at->evidence >= least) wp_vector_push(meanings, at);
    }
}

bool wp_vocabulary_has_ordinal(const WpVocabulary *vocabulary, WpSpan ending)
{
    for (size_t i = 0; i < vocabulary->count; i++)
        WP_FOR_EACH (ordinal, &vocabulary->items[i]->ordinals)
            if (wp_span_equal(ending, wp_span_of_text(ordinal->other))) return true;
    return false;
}
