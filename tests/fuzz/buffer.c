/* What comes out of Redis: a line, which is read as each kind of line, then a NUL, and then chunks. A chunk is a byte
 * that is odd if its checksum is to be put in front, a byte for its size, and its bytes. */
#include "cluster/redis/wire.h"
#include "fuzz.h"

static void read_news(const char *line)
{
    WpNews news, again;
    if (!wp_news_parse(line, &news)) return;
    g_assert(news.type > WP_NEWS_NONE && news.type <= WP_NEWS_FAILED && news.worked_us >= 0 && news.waited_us >= 0);
    g_autofree char *written = wp_news_format(&news);
    g_assert(wp_news_parse(written, &again) && again.type == news.type && again.sending == news.sending &&
             again.worked_us == news.worked_us && again.waited_us == news.waited_us &&
             g_str_equal(again.text, news.text));
}

static void check_fit_for_a_path(const char *name)
{
    g_assert(*name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]);
}

static void read_ticket(const char *line)
{
    WpTicket ticket;
    if (!wp_ticket_parse(line, &ticket)) return;
    g_autofree char *written = g_strjoin(" ", ticket.version, ticket.dataset, ticket.job, NULL);
    g_assert(g_str_equal(written, line));
    check_fit_for_a_path(ticket.version);
    check_fit_for_a_path(ticket.dataset);
    check_fit_for_a_path(ticket.job);
}

static bool take_chunk(const WpQueueEntry *entry, WpSpan *input, WpBytes *parcel)
{
    const bool with_checksum = take_byte(input) % 2;
    const WpSpan bytes = take_bytes(input, take_byte(input));
    g_auto(WpBytes) chunk = {0};
    if (with_checksum) wp_bytes_add_u32(&chunk, wp_crc32(0, bytes));
    wp_bytes_add(&chunk, bytes.data, bytes.size);
    g_autofree char *exact = g_memdup2(chunk.data, chunk.size); /* with no spare room to hide an overrun */
    const size_t before = parcel->size;
    const bool taken = wp_chunk_take(entry, (WpSpan){exact, chunk.size}, parcel);
    g_assert(taken ? parcel->size > before && parcel->size <= entry->size : parcel->size == before);
    return taken;
}

static void read_parcel(const char *line, WpSpan chunks)
{
    WpQueueEntry entry, again;
    if (!wp_queue_entry_parse(line, &entry)) return;
    check_fit_for_a_path(entry.name);
    g_auto(WpBytes) parcel = {0};
    while (parcel.size < entry.size)
        if (!take_chunk(&entry, &chunks, &parcel)) return;
    g_autofree char *written = wp_queue_entry_format(entry.number, entry.name, wp_bytes_span(&parcel));
    g_assert(wp_queue_entry_parse(written, &again) && again.number == entry.number && again.size == entry.size &&
             again.crc32 == entry.crc32 && g_str_equal(again.name, entry.name));
}

static void run(WpSpan input)
{
    g_autofree char *line = take_text(&input);
    read_news(line);
    read_ticket(line);
    read_parcel(line, input);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("7 c00001 9 3421780262\0\1\4"
                         "1234\1\5"
                         "56789"));
    add_seed(seeds, SPAN("7 4 1500 20 the disk is full"));
    add_seed(seeds, SPAN("20260101000000ab central_helsinki 20260101000000cd"));
}

const Target buffer_target = {"buffer", run, add_seeds};
