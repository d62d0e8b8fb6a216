/* A mapped file whose blocks are each verified at their first use, so that a reader pays only for what it reads.
 *
 * The content comes first, then a CRC-32 for each block, then the content's size and the file's identity. That is a
 * number which the writer derives from the layout and the source of the content. */
#pragma once
#include "base/files.h"
#include <stdatomic.h>

enum { WP_CHECKED_BLOCK = 16 << 10 };

/* A file that is being written under another name. It starts as {0}, and keeps its content in memory unless it is
 * opened. */
typedef struct {
    char *path, *draft;
    WpFd file;
    uint64_t size; /* of the content so far */
    WpBytes waiting;
    WpU32Vector checksums;
} WpCheckedWriter;

WP_MUST_USE bool wp_checked_writer_open(WpCheckedWriter *writer, const char *path, GError **error);
WP_MUST_USE bool wp_checked_write(WpCheckedWriter *writer, WpSpan bytes, GError **error);

/* Appends zeros up to a multiple of the alignment, which is at most 64. */
WP_MUST_USE bool wp_checked_align(WpCheckedWriter *writer, size_t alignment, GError **error);

/* Removes what killed writers have left in the folder. */
void wp_checked_remove_dead_drafts(const char *folder);

/* Gives the file its name. It is not made durable, since the checksums catch whatever a power cut leaves. */
WP_MUST_USE bool wp_checked_writer_finish(WpCheckedWriter *writer, uint64_t identity, GError **error);

/* Removes a file that was not finished. */
void wp_checked_writer_clear(WpCheckedWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpCheckedWriter, wp_checked_writer_clear)

/* An open file. Any thread may read it. */
typedef struct WpCheckedFile {
    GBytes *mapping;
    const char *content;
    uint64_t size, identity;
    struct WpCheckedFile *replaced; /* an older copy that readers may still be in; it is freed with this one */
    bool is_trusted;                /* this process has just written it */
    atomic_bool damaged;            /* some read has failed */
    atomic_bool verified[];         /* by block */
} WpCheckedFile;

/* NULL if the file is missing, is cut, or has another identity. It reads only the end. */
WpCheckedFile *wp_checked_file_open(const char *path, uint64_t identity);
void wp_checked_file_free(WpCheckedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpCheckedFile, wp_checked_file_free)

/* The content of a writer that was never opened, as a trusted file. */
WpCheckedFile *wp_checked_writer_keep(WpCheckedWriter *writer);

/* Marks every block as verified, without reading any. */
void wp_checked_file_trust(WpCheckedFile *file);

/* The slow half of wp_checked_read. */
const void *wp_checked_verify(WpCheckedFile *file, uint64_t offset, uint64_t size);

/* These bytes of the content. NULL if they lie outside it or are damaged, and then the file is marked. */
static inline const void *wp_checked_read(WpCheckedFile *file, uint64_t offset, uint64_t size)
{
    const bool is_verified = offset < file->size && size <= MIN(file->size - offset, WP_CHECKED_BLOCK) &&
                             file->verified[offset / WP_CHECKED_BLOCK] &&
                             file->verified[(offset + size - (size > 0)) / WP_CHECKED_BLOCK];
    return G_LIKELY(is_verified) ? file->content + offset : wp_checked_verify(file, offset, size);
}

/* The same for an array, which must also be aligned for its type. Call it through the macro below. */
static inline const void *wp_checked_array(WpCheckedFile *file, uint64_t offset, uint64_t count, size_t size,
                                           size_t alignment)
{
    return wp_checked_read(file, offset % alignment || count > UINT32_MAX ? UINT64_MAX : offset, count * size);
}

#define WP_CHECKED_ARRAY(file, Type, offset, count)                                                                    \
    ((const Type *)wp_checked_array(file, offset, count, sizeof(Type), _Alignof(Type)))

/* The last bytes of the content, where a writer puts what it knows only at the end. */
#define WP_CHECKED_FOOTER(file, Type) WP_CHECKED_ARRAY(file, Type, (file)->size - sizeof(Type), 1)
