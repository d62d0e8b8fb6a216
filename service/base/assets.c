#include "base/assets.h"
#include <archive.h>
#include <archive_entry.h>

WpSpan wp_asset(const char *name)
{
    for (const WpAsset *asset = wp_assets; asset->name; asset++)
        if (g_str_equal(asset->name, name))
            return (WpSpan){asset->start, (uintptr_t)asset->end - (uintptr_t)asset->start};
    return (WpSpan){0};
}

GBytes *wp_asset_unzip(const char *name, const char *member)
{
    const WpSpan zip = wp_asset(name);
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip_seekable(archive);
    archive_read_open_memory(archive, zip.data, zip.size);
    GBytes *found = NULL;
    for (struct archive_entry *entry; !found && archive_read_next_header(archive, &entry) == ARCHIVE_OK;) {
        if (!g_str_equal(archive_entry_pathname(entry), member)) continue;
        const size_t size = archive_entry_size(entry);
        char *bytes = g_malloc(size);
        if (archive_read_data(archive, bytes, size) != (ssize_t)size) g_error("the built-in %s is damaged", name);
        found = g_bytes_new_take(bytes, size);
    }
    archive_read_free(archive);
    return found;
}
