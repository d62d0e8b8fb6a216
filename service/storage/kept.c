#include "storage/kept.h"

enum { PIECE_SIZE = 32 << 20, DIFFS_REMEMBERED = 1000 };

/* Verifies kept files, and copies them to `out` if there is one. */
typedef struct {
    WpStore *store;
    const WpManifest *manifest;
    bool only_sizes;
    WpSource *out; /* or NULL */
    const WpDeadline *deadline;
} Reader;

char *wp_kept_extract_folder(const char *dataset, const char *version)
{
    return g_strdup_printf("%s/" WP_KEPT_PREFIX "%s", dataset, version);
}

char *wp_kept_own_folder(const char *dataset, const char *version, WpKeptFile file)
{
    return g_strdup_printf("%s/%s/%s", dataset, version, wp_kept_name(file));
}

static char *piece_path(const char *folder, uint64_t offset)
{
    return g_strdup_printf("%s/%06" G_GUINT64_FORMAT, folder, offset / PIECE_SIZE);
}

json_t *wp_kept_put(WpStore *store, const char *folder, const WpSource *source, const WpDeadline *deadline,
                    GError **error)
{
    /* A run that was killed may have left pieces and drafts. */
    if (!store->remove(store, folder, deadline, error)) return NULL;
    g_auto(WpBytes) piece = {0};
    uint32_t crc = 0;
    for (uint64_t offset = 0; offset < source->size; offset += PIECE_SIZE) {
        g_autofree char *path = piece_path(folder, offset);
        if (!wp_source_read(source, offset, PIECE_SIZE, &piece, error) ||
            !store->put(store, path, wp_bytes_span(&piece), deadline, error))
            return NULL;
        crc = wp_crc32(crc, wp_bytes_span(&piece));
    }
    return json_pack("{s:I, s:I}", "size", (json_int_t)source->size, "crc32", (json_int_t)crc);
}

static bool refuse_damage(const char *path, GError **error)
{
    return wp_fail(error, WP_ERROR_DAMAGED, "%s is missing or damaged: restore it, or import the extract again", path);
}

static bool read_piece(const Reader *self, const char *path, uint64_t size, uint32_t *crc, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WpFileInfo info;
    if (!wp_deadline_check(self->deadline, error)) return false;
    if (!self->store->stat(self->store, path, &info, self->deadline, &cause))
        return wp_error_is_lost(cause) ? refuse_damage(path, error) : wp_fail_with(error, &cause);
    if (info.size != size) return refuse_damage(path, error);
    if (self->only_sizes) return true;
    g_autoptr(GBytes) piece = self->store->get(self->store, path, self->deadline, error);
    if (!piece) return false;
    *crc = wp_crc32(*crc, wp_span_of_gbytes(piece));
    return !self->out || wp_file_write(self->out->fd, wp_span_of_gbytes(piece), "a copy of the kept source", error);
}

static bool read_file(const Reader *self, const char *folder, const json_t *file, GError **error)
{
    const uint64_t size = wp_json_integer(file, "size");
    uint32_t crc = 0;
    for (uint64_t offset = 0; offset < size; offset += PIECE_SIZE) {
        g_autofree char *path = piece_path(folder, offset);
        if (!read_piece(self, path, MIN(PIECE_SIZE, size - offset), &crc, error)) return false;
    }
    if (self->out) wp_source_end_writing(self->out);
    return self->only_sizes || crc == wp_json_integer(file, "crc32") || refuse_damage(folder, error);
}

static bool read_extracts(const Reader *self, GError **error)
{
    const json_t *extracts = json_object_get(self->manifest->kept, "extracts");
    for (size_t i = 0; i < json_array_size(extracts); i++) {
        const char *version = wp_json_text(json_array_get(extracts, i), "version");
        if (!wp_id_is_valid(version)) return refuse_damage("manifest.json", error);
        g_autofree char *folder = wp_kept_extract_folder(self->manifest->dataset, version);
        if (!read_file(self, folder, json_array_get(extracts, i), error)) return false;
    }
    return true;
}

static bool read_own(const Reader *self, WpKeptFile file, GError **error)
{
    g_autofree char *folder = wp_kept_own_folder(self->manifest->dataset, self->manifest->version, file);
    return read_file(self, folder, json_object_get(self->manifest->kept, wp_kept_name(file)), error);
}

bool wp_kept_get_extracts(WpStore *store, const WpManifest *manifest, WpSource *out, const WpDeadline *deadline,
                          GError **error)
{
    return read_extracts(&(Reader){.store = store, .manifest = manifest, .out = out, .deadline = deadline}, error);
}

bool wp_kept_get_own(WpStore *store, const WpManifest *manifest, WpKeptFile file, WpSource *out,
                     const WpDeadline *deadline, GError **error)
{
    return read_own(&(Reader){.store = store, .manifest = manifest, .out = out, .deadline = deadline}, file, error);
}

/* Moves *offset from the joined extracts into the one that has it. NULL if none has. */
static char *find_extract(const WpManifest *manifest, uint64_t *offset)
{
    const json_t *extracts = json_object_get(manifest->kept, "extracts");
    for (size_t i = 0; i < json_array_size(extracts); i++) {
        const uint64_t size = wp_json_integer(json_array_get(extracts, i), "size");
        const char *version = wp_json_text(json_array_get(extracts, i), "version");
        if (*offset < size && wp_id_is_valid(version)) return wp_kept_extract_folder(manifest->dataset, version);
        *offset -= MIN(size, *offset);
    }
    return NULL;
}

GBytes *wp_kept_get_range(WpStore *store, const WpManifest *manifest, unsigned file, WpCrcRange range,
                          const WpDeadline *deadline, GError **error)
{
    g_autofree char *folder = file < WP_KEPT_END ? wp_kept_own_folder(manifest->dataset, manifest->version, file)
                                                 : find_extract(manifest, &range.offset);
    g_auto(WpBytes) bytes = {0};
    for (uint64_t at = range.offset, end = at + range.size, size; folder && at < end; at += size) {
        g_autofree char *path = piece_path(folder, at);
        g_autoptr(GError) cause = NULL;
        size = MIN(end - at, PIECE_SIZE - at % PIECE_SIZE);
        g_autoptr(GBytes) piece = store->get_range(store, path, at % PIECE_SIZE, size, deadline, &cause);
        if (!piece && !wp_error_is_lost(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (!piece) break;
        wp_bytes_add(&bytes, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    }
    if (bytes.size == range.size && wp_crc32(0, wp_bytes_span(&bytes)) == range.crc) return wp_bytes_steal(&bytes);
    refuse_damage(folder ? folder : "manifest.json", error);
    return NULL;
}

bool wp_kept_verify(WpStore *store, const WpManifest *manifest, bool by_checksum, const WpDeadline *deadline,
                    GError **error)
{
    const Reader reader = {.store = store, .manifest = manifest, .only_sizes = !by_checksum, .deadline = deadline};
    for (WpKeptFile file = 0; file < WP_KEPT_END; file++)
        if (!read_own(&reader, file, error)) return false;
    return read_extracts(&reader, error);
}

bool wp_kept_uses(const WpManifest *manifest, const char *version)
{
    const json_t *extracts = json_object_get(manifest->kept, "extracts");
    for (size_t i = 0; i < json_array_size(extracts); i++)
        if (g_strcmp0(wp_json_text(json_array_get(extracts, i), "version"), version) == 0) return true;
    return false;
}

void wp_kept_add_diff(json_t *kept, json_t *checksum)
{
    json_object_update_missing_new(kept, json_pack("{s:[]}", "diffs"));
    json_t *known = json_object_get(kept, "diffs");
    json_array_append(known, checksum);
    if (json_array_size(known) > DIFFS_REMEMBERED) json_array_remove(known, 0);
}
