/* An index file that is opened at its first use, and built again if it is missing or damaged. Any thread may call. */
#pragma once
#include "base/checked_file.h"
#include "base/threads.h"

/* It starts with the first two members set, and with its mutex initialised. It owns the path. */
typedef struct {
    char *path;
    uint64_t identity;
    uint64_t memory;   /* for building it, if that is more than the usual */
    bool is_in_memory; /* it is never written, and only its folder counts */
    pthread_mutex_t mutex;
    _Atomic(WpCheckedFile *) file;
    atomic_bool was_tried;
} WpCachedFile;

void wp_cached_file_clear(WpCachedFile *cached);

/* What the writer of the content may use. */
typedef struct {
    const char *folder; /* to spill into */
    unsigned threads;
    uint64_t memory;
} WpBuildLimits;

typedef bool (*WpContentWriter)(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                                GError **error);

/* Gives the file, or NULL if it would have to be built. It fails only under a non-blocking deadline. */
WP_MUST_USE bool wp_cached_file_try(WpCachedFile *cached, WpCheckedFile **file, const WpDeadline *deadline,
                                    GError **error);

/* Builds the file if need be. It stays mapped until it is cleared, even if it is replaced. */
WP_MUST_USE WpCheckedFile *wp_cached_file_get(WpCachedFile *cached, WpContentWriter write, void *context,
                                              unsigned threads, const WpDeadline *deadline, GError **error);

/* The same, but it leaves a sound file closed. It adds the file's size to *size. */
WP_MUST_USE bool wp_cached_file_complete(WpCachedFile *cached, WpContentWriter write, void *context, unsigned threads,
                                         uint64_t *size, const WpDeadline *deadline, GError **error);

static inline bool wp_cached_file_is_damaged(const WpCachedFile *cached)
{
    const WpCheckedFile *file = cached->file;
    return file ? file->damaged : cached->was_tried;
}
