/* What comes out of Redis: a line, which is read as each kind of line, then a NUL, and then chunks. A chunk is a byte
 * that is odd if its checksum is to be put in front, a byte for its size, and its bytes. */
#include "cluster/redis/wire.h"
#include "fuzz.h"

static void read_ack(const char *line)
{
    WpAck ack, again;
    if (!wp_ack_parse(line, &ack)) return;
    g_assert(ack.type > WP_ACK_NONE && ack.type <= WP_ACK_FAILED && ack.worked_us >= 0 && ack.waited_us >= 0);
    g_autofree char *written = wp_ack_format(&ack);
    g_assert(wp_ack_parse(written, &again) && again.type == ack.type && again.delivery == ack.delivery &&
             again.worked_us == ack.worked_us && again.waited_us == ack.waited_us && g_str_equal(again.text, ack.text));
}

static void check_fit_for_a_path(const char *name)
{
    g_assert(*name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]);
}

static void read_transfer(const char *line)
{
    WpTransfer transfer;
    if (!wp_transfer_parse(line, &transfer)) return;
    g_autofree char *written = g_strjoin(" ", transfer.version, transfer.dataset, transfer.job, NULL);
    g_assert(g_str_equal(written, line));
    check_fit_for_a_path(transfer.version);
    check_fit_for_a_path(transfer.dataset);
    check_fit_for_a_path(transfer.job);
}

static bool take_chunk(const WpQueueEntry *entry, WpSpan *input, WpBytes *file)
{
    const bool with_checksum = take_byte(input) % 2;
    const WpSpan bytes = take_bytes(input, take_byte(input));
    g_auto(WpBytes) chunk = {0};
    if (with_checksum) wp_bytes_add_u32(&chunk, wp_crc32(0, bytes));
    wp_bytes_add(&chunk, bytes.data, bytes.size);
    g_autofree char *exact = g_memdup2(chunk.data, chunk.size); /* with no spare room to hide an overrun */
    const size_t before = file->size;
    const bool taken = wp_chunk_take(entry, (WpSpan){exact, chunk.size}, file);
    g_assert(taken ? file->size > before && file->size <= entry->size : file->size == before);
    return taken;
}

static void read_file(const char *line, WpSpan chunks)
{
    WpQueueEntry entry, again;
    if (!wp_queue_entry_parse(line, &entry)) return;
    check_fit_for_a_path(entry.name);
    g_auto(WpBytes) file = {0};
    while (file.size < entry.size)
        if (!take_chunk(&entry, &chunks, &file)) return;
    g_autofree char *written = wp_queue_entry_format(entry.number, entry.name, wp_bytes_span(&file));
    g_assert(wp_queue_entry_parse(written, &again) && again.number == entry.number && again.size == entry.size &&
             again.crc32 == entry.crc32 && g_str_equal(again.name, entry.name));
}

static void run(WpSpan input)
{
    g_autofree char *line = take_text(&input);
    read_ack(line);
    read_transfer(line);
    read_file(line, input);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("7 c00001 9 3421780262\0\1\4"
                         "1234\1\5"
                         "56789"));
    add_seed(seeds, SPAN("7 4 1500 20 the disk is full"));
    add_seed(seeds, SPAN("20260101000000ab central_helsinki 20260101000000cd"));
}

const Target buffer_target = {.name = "buffer", .run = run, .add_seeds = add_seeds};
