#include "base/source.h"
#include "base/threads.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum { CRC_STRETCH = 16 << 20, CRC_READ = 256 << 10 };

bool wp_source_open(WpSource *source, const char *path, GError **error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    g_auto(WpFd) fd = wp_file_open(path, O_RDONLY | O_NONBLOCK, error);
    struct stat info;
    if (fd < 0) return false;
    if (fstat(fd, &info) != 0) return wp_fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(info.st_mode))
        return wp_fail(error, WP_ERROR_INVALID, "%s is %s, not a regular file", path,
                       S_ISDIR(info.st_mode) ? "a folder" : "a pipe or a device");
    g_autofree char *name = g_path_get_basename(path);
    *source = (WpSource){.fd = wp_fd_steal(&fd),
                         .offset = 0,
                         .size = info.st_size,
                         .name = g_utf8_make_valid(name, -1),
                         .path = g_strdup(path),
                         .opened = info};
    return true;
}

bool wp_source_open_temporary(WpSource *source, const char *folder, const WpSource *like, GError **error)
{
    *source = (WpSource){.fd = wp_file_temporary(folder, error), .name = g_strdup(like->name)};
    return source->fd >= 0;
}

bool wp_source_open_bytes(WpSource *source, const char *name, WpSpan bytes, GError **error)
{
    *source = (WpSource){
        .fd = memfd_create(name, MFD_CLOEXEC), .size = bytes.size, .name = g_strdup(name), .path = g_strdup("")};
    if (source->fd < 0) return wp_fail_errno(error, "cannot make room for the %s", name);
    return wp_file_write(source->fd, bytes, name, error) &&
           (fstat(source->fd, &source->opened) == 0 || wp_fail_errno(error, "cannot read the %s", name));
}

void wp_source_end_writing(WpSource *source)
{
    source->size = lseek(source->fd, 0, SEEK_CUR);
}

void wp_source_clear(WpSource *source)
{
    wp_fd_close(&source->fd);
    g_clear_pointer(&source->parts, wp_source_parts_free);
    g_clear_pointer(&source->name, g_free);
    g_clear_pointer(&source->path, g_free);
}

static bool is_same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* A writer can put the modification time back, but not the change time. A rename, a link or a chmod also moves the
 * change time, so those are ruled out. */
static bool was_written_quietly(const WpSource *source, const struct stat *now)
{
    const struct stat *then = &source->opened;
    struct stat named;
    return !is_same_time(now->st_ctim, then->st_ctim) && now->st_nlink == then->st_nlink &&
           now->st_mode == then->st_mode && now->st_uid == then->st_uid && now->st_gid == then->st_gid &&
           stat(source->path, &named) == 0 && named.st_ino == then->st_ino;
}

bool wp_source_check_unchanged(const WpSource *source, GError **error)
{
    struct stat now;
    if (source->parts) return true;
    if (fstat(source->fd, &now) != 0) return wp_fail_errno(error, "cannot read %s", source->name);
    return (now.st_size == source->opened.st_size && is_same_time(now.st_mtim, source->opened.st_mtim) &&
            !was_written_quietly(source, &now)) ||
           wp_fail(
               error, WP_ERROR_CONFLICT,
               "the file changed during the job: send %s again once it is whole. To replace a file safely, write it "
               "under another name and rename it",
               source->name);
}

bool wp_source_read(const WpSource *source, uint64_t offset, size_t size, WpBytes *out, GError **error)
{
    size = MIN(size, source->size - MIN(offset, source->size));
    out->size = 0;
    return wp_file_read_at(source->fd, wp_bytes_extend(out, size), size, source->offset + offset, source->name, error);
}

typedef struct {
    const WpSource *source;
    WpCrcRanges gaps;
} CrcWork;

static bool sum_gap(void *context, size_t number, unsigned thread G_GNUC_UNUSED, GError **error)
{
    const CrcWork *work = context;
    WpCrcRange *gap = &work->gaps.items[number];
    g_auto(WpBytes) piece = {0};
    for (uint64_t done = 0; done < gap->size; done += CRC_READ) {
        if (!wp_source_read(work->source, gap->offset + done, MIN(CRC_READ, gap->size - done), &piece, error))
            return false;
        gap->crc = wp_crc32(gap->crc, wp_bytes_span(&piece));
    }
    return true;
}

static void add_gaps(WpCrcRanges *gaps, uint64_t offset, uint64_t end)
{
    for (; offset < end; offset += CRC_STRETCH)
        wp_vector_push(gaps, (WpCrcRange){.offset = offset, .size = MIN(CRC_STRETCH, end - offset)});
}

bool wp_source_complete_crc32(const WpSource *source, const WpCrcRanges *known, unsigned threads,
                              const WpDeadline *deadline, uint32_t *crc, GError **error)
{
    if (source->parts) return wp_source_parts_crc32(source->parts, deadline, crc, error);
    WP_AUTO_VECTOR WpCrcRanges gaps = {0};
    uint64_t offset = 0;
    WP_FOR_EACH (sum, known) {
        add_gaps(&gaps, offset, sum->offset);
        offset = sum->offset + sum->size;
    }
    add_gaps(&gaps, offset, source->size);
    if (!wp_parallel_for(gaps.count, threads, sum_gap, &(CrcWork){source, gaps}, deadline, error)) return false;
    *crc = 0;
    for (size_t sums_done = 0, gaps_done = 0; sums_done < known->count || gaps_done < gaps.count;) {
        const bool is_gap = sums_done == known->count ||
                            (gaps_done < gaps.count && gaps.items[gaps_done].offset < known->items[sums_done].offset);
        const WpCrcRange next = is_gap ? gaps.items[gaps_done++] : known->items[sums_done++];
        *crc = crc32_combine(*crc, next.crc, (z_off_t)next.size);
    }
    return true;
}

bool wp_source_crc32(const WpSource *source, unsigned threads, const WpDeadline *deadline, uint32_t *crc,
                     GError **error)
{
    return wp_source_complete_crc32(source, &(WpCrcRanges){0}, threads, deadline, crc, error);
}
