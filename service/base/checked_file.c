#include "base/checked_file.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is written in pieces of this size can be cached and mapped in huge pages, which makes queries quicker. */
enum { WRITE_SIZE = 2 << 20 };

/* The kernel fetches no more than its read-ahead for one request, and that is seldom set lower. */
enum { FETCH_SIZE = 128 << 10 };

/* Only drafts with this prefix are locked by their writers, so only these can be found dead. */
#define DRAFT_PREFIX WP_DRAFT_PREFIX "locked-"

/* The last bytes of the file. */
typedef struct {
    uint64_t size, identity;
} Trailer;

static uint64_t block_count(uint64_t size)
{
    return size / WP_CHECKED_BLOCK + (size % WP_CHECKED_BLOCK > 0);
}

bool wp_checked_writer_open(WpCheckedWriter *writer, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    *writer = (WpCheckedWriter){
        .path = g_strdup(path),
        .draft = g_strdup_printf("%s/" DRAFT_PREFIX "%08x%08x", folder, g_random_int(), g_random_int()),
        .file = -1};
    if (wp_folder_make(folder, error)) writer->file = wp_file_open(writer->draft, O_WRONLY | O_CREAT | O_EXCL, error);
    /* The lock shows that the draft's writer lives. Where there are no locks, no draft is removed. */
    if (writer->file >= 0) flock(writer->file, LOCK_EX);
    return writer->file >= 0;
}

void wp_checked_remove_dead_drafts(const char *folder)
{
    g_auto(GStrv) names = wp_folder_list(folder, NULL);
    for (char **name = names; name && *name; name++) {
        if (!g_str_has_prefix(*name, DRAFT_PREFIX)) continue;
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_auto(WpFd) file = wp_file_open(path, O_WRONLY, NULL);
        struct stat status;
        /* An empty one may be so new that it is not locked yet. */
        if (file >= 0 && fstat(file, &status) == 0 && status.st_size && flock(file, LOCK_EX | LOCK_NB) == 0)
            unlink(path);
    }
}

static bool write_out(WpCheckedWriter *writer, WpSpan bytes, GError **error)
{
    for (size_t at = 0; at < bytes.size; at += WP_CHECKED_BLOCK)
        wp_vector_push(&writer->checksums,
                       wp_crc32(0, (WpSpan){bytes.data + at, MIN(bytes.size - at, WP_CHECKED_BLOCK)}));
    writer->waiting.size = 0;
    return wp_file_write(writer->file, bytes, writer->draft, error);
}

bool wp_checked_write(WpCheckedWriter *writer, WpSpan bytes, GError **error)
{
    writer->size += bytes.size;
    if (!writer->path) wp_bytes_add(&writer->waiting, bytes.data, bytes.size);
    while (writer->path && bytes.size) {
        const size_t size = MIN(bytes.size, WRITE_SIZE - writer->waiting.size);
        WpSpan piece = {bytes.data, size};
        bytes = wp_span_after(bytes, size);
        if (size < WRITE_SIZE) {
            wp_bytes_add(&writer->waiting, piece.data, size);
            piece = wp_bytes_span(&writer->waiting);
        }
        if (piece.size == WRITE_SIZE && !write_out(writer, piece, error)) return false;
    }
    return true;
}

bool wp_checked_align(WpCheckedWriter *writer, size_t alignment, GError **error)
{
    static const char zeros[64];
    return wp_checked_write(writer, (WpSpan){zeros, -writer->size % alignment}, error);
}

bool wp_checked_writer_finish(WpCheckedWriter *writer, uint64_t identity, GError **error)
{
    if (!write_out(writer, wp_bytes_span(&writer->waiting), error)) return false;
    /* With the identity in each checksum, a block of another file is no good here. */
    WP_FOR_EACH (checksum, &writer->checksums)
        wp_bytes_add_u32(&writer->waiting, *checksum ^ (uint32_t)identity);
    wp_bytes_add(&writer->waiting, &(Trailer){.size = writer->size, .identity = identity}, sizeof(Trailer));
    if (!wp_file_write(writer->file, wp_bytes_span(&writer->waiting), writer->draft, error)) return false;
    if (rename(writer->draft, writer->path) != 0) return wp_fail_errno(error, "cannot replace %s", writer->path);
    g_clear_pointer(&writer->draft, g_free);
    return true;
}

void wp_checked_writer_clear(WpCheckedWriter *writer)
{
    wp_bytes_clear(&writer->waiting);
    if (!writer->path) return;
    if (writer->draft) unlink(writer->draft);
    wp_fd_close(&writer->file);
    g_free(writer->path);
    g_free(writer->draft);
    wp_vector_clear(&writer->checksums);
}

/* Asks the disk for just these bytes. A page fault would fetch far more around them. */
static void fetch(const char *start, size_t size)
{
    const char *const end = start + size;
    for (start -= (uintptr_t)start % sysconf(_SC_PAGESIZE); start < end; start += FETCH_SIZE)
        madvise((void *)start, MIN(end - start, FETCH_SIZE), MADV_WILLNEED);
}

/* It takes the mapping over. `size` is that of the content at its start. */
static WpCheckedFile *file_of(GBytes *mapping, uint64_t size, uint64_t identity)
{
    WpCheckedFile *file = g_malloc0(sizeof *file + block_count(size) * sizeof *file->verified);
    file->mapping = mapping;
    file->content = wp_span_of_gbytes(mapping).data;
    file->size = size;
    file->identity = identity;
    return file;
}

WpCheckedFile *wp_checked_writer_keep(WpCheckedWriter *writer)
{
    /* As in a mapping, the content is aligned, and a trailer's size can be read beyond it. */
    void *content = g_aligned_alloc(writer->size + sizeof(Trailer), 1, 64);
    memset(mempcpy(content, wp_bytes_span(&writer->waiting).data, writer->size), 0, sizeof(Trailer));
    WpCheckedFile *file =
        file_of(g_bytes_new_with_free_func(content, writer->size, g_aligned_free, content), writer->size, 0);
    wp_checked_file_trust(file);
    return file;
}

WpCheckedFile *wp_checked_file_open(const char *path, uint64_t identity)
{
    g_autoptr(GBytes) mapping = wp_file_map(path, NULL);
    const WpSpan bytes = mapping ? wp_span_of_gbytes(mapping) : (WpSpan){0};
    Trailer trailer;
    if (bytes.size < sizeof trailer) return NULL;
    fetch(bytes.data + bytes.size - sizeof trailer, sizeof trailer);
    memcpy(&trailer, bytes.data + bytes.size - sizeof trailer, sizeof trailer);
    if (trailer.identity != identity || trailer.size > bytes.size ||
        trailer.size + block_count(trailer.size) * sizeof(uint32_t) + sizeof trailer != bytes.size)
        return NULL;
    return file_of(g_steal_pointer(&mapping), trailer.size, identity);
}

void wp_checked_file_free(WpCheckedFile *file)
{
    g_clear_pointer(&file->replaced, wp_checked_file_free);
    g_bytes_unref(file->mapping);
    g_free(file);
}

void wp_checked_file_trust(WpCheckedFile *file)
{
    file->is_trusted = true;
    for (uint64_t block = 0; block < block_count(file->size); block++)
        file->verified[block] = true;
}

static bool verify_blocks(WpCheckedFile *file, uint64_t block, uint64_t end)
{
    while (block < end && file->verified[block])
        block++;
    if (block == end) return true;
    const char *checksums = file->content + file->size;
    fetch(file->content + block * WP_CHECKED_BLOCK, MIN(end * WP_CHECKED_BLOCK, file->size) - block * WP_CHECKED_BLOCK);
    fetch(checksums + block * sizeof(uint32_t), (end - block) * sizeof(uint32_t));
    for (; block < end; block++) {
        const uint64_t start = block * WP_CHECKED_BLOCK;
        const uint32_t checksum =
            wp_crc32(0, (WpSpan){file->content + start, MIN(file->size - start, WP_CHECKED_BLOCK)});
        if ((checksum ^ (uint32_t)file->identity) != wp_load_u32(checksums + block * sizeof(uint32_t))) return false;
        file->verified[block] = true;
    }
    return true;
}

const void *wp_checked_verify(WpCheckedFile *file, uint64_t offset, uint64_t size)
{
    if (offset <= file->size && size <= file->size - offset &&
        verify_blocks(file, offset / WP_CHECKED_BLOCK, block_count(offset + size)))
        return file->content + offset;
    file->damaged = true;
    return NULL;
}
