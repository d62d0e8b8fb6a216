#include "cluster/redis/wire.h"
#include <inttypes.h>

#define FILE_MAX ((uint64_t)4 << 30)
#define TIME_MAX_US ((uint64_t)366 * G_TIME_SPAN_DAY) /* so that a job's sums do not overflow */

WpTransfer wp_transfer_of(const char *job, const char *dataset, const char *version)
{
    WpTransfer transfer = {0};
    g_strlcpy(transfer.job, job, sizeof transfer.job);
    g_strlcpy(transfer.dataset, dataset, sizeof transfer.dataset);
    g_strlcpy(transfer.version, version, sizeof transfer.version);
    return transfer;
}

char *wp_transfer_key_prefix(const WpTransfer *transfer)
{
    return g_strdup_printf("waypost:%s:", transfer->version);
}

WpAck wp_ack_of(WpAckType type, const char *text)
{
    WpAck ack = {.type = type};
    g_strlcpy(ack.text, text, sizeof ack.text);
    return ack;
}

static bool read_number(const char *word, uint64_t min, uint64_t max, uint64_t *value)
{
    return g_ascii_string_to_unsigned(word, 10, min, max, value, NULL);
}

char *wp_queue_entry_format(uint64_t number, const char *name, WpSpan file)
{
    return g_strdup_printf("%" PRIu64 " %s %zu %u", number, name, file.size, wp_crc32(0, file));
}

bool wp_queue_entry_parse(const char *line, WpQueueEntry *entry)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 5);
    uint64_t number, size, crc;
    if (g_strv_length(words) != 4 || !read_number(words[0], 1, UINT64_MAX, &number) || !wp_id_is_valid(words[1]) ||
        !read_number(words[2], 1, FILE_MAX, &size) || !read_number(words[3], 0, UINT32_MAX, &crc))
        return false;
    *entry = (WpQueueEntry){.number = number, .size = size, .crc32 = (uint32_t)crc};
    g_strlcpy(entry->name, words[1], sizeof entry->name);
    return true;
}

bool wp_chunk_take(const WpQueueEntry *entry, WpSpan chunk, WpBytes *file)
{
    if (chunk.size <= sizeof(uint32_t)) return false;
    const WpSpan bytes = wp_span_after(chunk, sizeof(uint32_t));
    const uint64_t left = entry->size - file->size;
    if (bytes.size > left || wp_crc32(0, bytes) != wp_load_u32(chunk.data) ||
        (bytes.size == left && wp_crc32(wp_crc32(0, wp_bytes_span(file)), bytes) != entry->crc32))
        return false;
    wp_bytes_add(file, bytes.data, bytes.size);
    return true;
}

char *wp_ack_format(const WpAck *ack)
{
    return g_strdup_printf("%" PRIu64 " %d %" PRId64 " %" PRId64 " %s", ack->delivery, ack->type, ack->worked_us,
                           ack->waited_us, ack->text);
}

bool wp_ack_parse(const char *line, WpAck *ack)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 5);
    uint64_t delivery, type, worked_us, waited_us;
    if (g_strv_length(words) != 5 || !read_number(words[0], 0, UINT64_MAX, &delivery) ||
        !read_number(words[1], WP_ACK_STORED, WP_ACK_FAILED, &type) ||
        !read_number(words[2], 0, TIME_MAX_US, &worked_us) || !read_number(words[3], 0, TIME_MAX_US, &waited_us))
        return false;
    *ack = (WpAck){.type = (WpAckType)type,
                   .text = "",
                   .worked_us = (int64_t)worked_us,
                   .waited_us = (int64_t)waited_us,
                   .delivery = delivery};
    g_strlcpy(ack->text, words[4], sizeof ack->text);
    return true;
}

bool wp_transfer_parse(const char *line, WpTransfer *transfer)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    if (g_strv_length(words) != 3 || !wp_id_is_valid(words[0]) || !wp_name_is_valid(words[1]) ||
        !wp_id_is_valid(words[2]))
        return false;
    *transfer = wp_transfer_of(words[2], words[1], words[0]);
    return true;
}
