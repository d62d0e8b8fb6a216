#include "base/files.h"
#include "fuzz.h"

void add_seed(GPtrArray *seeds, WpSpan seed)
{
    g_ptr_array_add(seeds, g_bytes_new(seed.data, seed.size));
}

WpSpan take_bytes(WpSpan *input, size_t size)
{
    const WpSpan taken = {input->data, MIN(size, input->size)};
    *input = wp_span_after(*input, taken.size);
    return taken;
}

uint8_t take_byte(WpSpan *input)
{
    return input->size ? (uint8_t)take_bytes(input, 1).data[0] : 0;
}

char *take_text(WpSpan *input)
{
    const WpSpan text = take_bytes(input, strnlen(input->data, input->size));
    take_byte(input);
    return g_strndup(text.data, text.size);
}

static char *scratch_folder;

static void remove_scratch_folder(void)
{
    if (!wp_path_remove(scratch_folder, NULL)) g_printerr("cannot remove %s\n", scratch_folder);
}

char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("waypost-fuzz-XXXXXX", NULL);
        g_assert(scratch_folder);
        atexit(remove_scratch_folder);
    }
    return g_build_filename(scratch_folder, name, NULL);
}

bool check_outcome(bool succeeded, const GError *error)
{
    g_assert(succeeded == !error);
    g_assert(!error || (error->domain == WP_ERROR && *error->message && g_utf8_validate(error->message, -1, NULL)));
    return succeeded;
}

void check_json(WpSpan text)
{
    json_error_t fault;
    g_autoptr(json_t) json = json_loadb(text.data, text.size, 0, &fault);
    if (!json) g_error("%s, at byte %d of %.*s", fault.text, fault.position, (int)text.size, text.data);
}
