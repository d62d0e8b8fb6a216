#include "cluster/redis/wire.h"
#include <inttypes.h>

#define PARCEL_MAX ((uint64_t)4 << 30)
#define TIME_MAX_US ((uint64_t)366 * G_TIME_SPAN_DAY) /* so that a job's sums do not overflow */

WpTicket wp_ticket_of(const char *job, const char *dataset, const char *version)
{
    WpTicket ticket = {0};
    g_strlcpy(ticket.job, job, sizeof ticket.job);
    g_strlcpy(ticket.dataset, dataset, sizeof ticket.dataset);
    g_strlcpy(ticket.version, version, sizeof ticket.version);
    return ticket;
}

char *wp_ticket_key_prefix(const WpTicket *ticket)
{
    return g_strdup_printf("waypost:%s:", ticket->version);
}

WpNews wp_news_of(WpNewsType type, const char *text)
{
    WpNews news = {type};
    g_strlcpy(news.text, text, sizeof news.text);
    return news;
}

static bool read_number(const char *word, uint64_t min, uint64_t max, uint64_t *value)
{
    return g_ascii_string_to_unsigned(word, 10, min, max, value, NULL);
}

char *wp_queue_entry_format(uint64_t number, const char *name, WpSpan parcel)
{
    return g_strdup_printf("%" PRIu64 " %s %zu %u", number, name, parcel.size, wp_crc32(0, parcel));
}

bool wp_queue_entry_parse(const char *line, WpQueueEntry *entry)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 5);
    uint64_t number, size, crc;
    if (g_strv_length(words) != 4 || !read_number(words[0], 1, UINT64_MAX, &number) || !wp_id_is_valid(words[1]) ||
        !read_number(words[2], 1, PARCEL_MAX, &size) || !read_number(words[3], 0, UINT32_MAX, &crc))
        return false;
    *entry = (WpQueueEntry){number, size, (uint32_t)crc};
    g_strlcpy(entry->name, words[1], sizeof entry->name);
    return true;
}

bool wp_chunk_take(const WpQueueEntry *entry, WpSpan chunk, WpBytes *parcel)
{
    if (chunk.size <= sizeof(uint32_t)) return false;
    const WpSpan bytes = wp_span_after(chunk, sizeof(uint32_t));
    const uint64_t left = entry->size - parcel->size;
    if (bytes.size > left || wp_crc32(0, bytes) != wp_load_u32(chunk.data) ||
        (bytes.size == left && wp_crc32(wp_crc32(0, wp_bytes_span(parcel)), bytes) != entry->crc32))
        return false;
    wp_bytes_add(parcel, bytes.data, bytes.size);
    return true;
}

char *wp_news_format(const WpNews *news)
{
    return g_strdup_printf("%" PRIu64 " %d %" PRId64 " %" PRId64 " %s", news->sending, news->type, news->worked_us,
                           news->waited_us, news->text);
}

bool wp_news_parse(const char *line, WpNews *news)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 5);
    uint64_t sending, type, worked_us, waited_us;
    if (g_strv_length(words) != 5 || !read_number(words[0], 0, UINT64_MAX, &sending) ||
        !read_number(words[1], WP_NEWS_STORED, WP_NEWS_FAILED, &type) ||
        !read_number(words[2], 0, TIME_MAX_US, &worked_us) || !read_number(words[3], 0, TIME_MAX_US, &waited_us))
        return false;
    *news = (WpNews){(WpNewsType)type, "", (int64_t)worked_us, (int64_t)waited_us, sending};
    g_strlcpy(news->text, words[4], sizeof news->text);
    return true;
}

bool wp_ticket_parse(const char *line, WpTicket *ticket)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    if (g_strv_length(words) != 3 || !wp_id_is_valid(words[0]) || !wp_name_is_valid(words[1]) ||
        !wp_id_is_valid(words[2]))
        return false;
    *ticket = wp_ticket_of(words[2], words[1], words[0]);
    return true;
}
