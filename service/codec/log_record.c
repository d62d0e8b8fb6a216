#include "codec/log_record.h"

enum { MAGIC = 0x474c5057 /* WPLG */, ALIGNMENT = 8, SECTOR = 512 };

typedef struct {
    uint32_t magic, size; /* of the whole record */
    uint64_t offset;
    uint32_t content_crc, own_crc;
} Mark;

/* It begins a change. The sections follow it, each padded to the alignment. */
typedef struct {
    uint32_t number, parent;
    int64_t time;
    uint64_t places;
    uint32_t sizes[WP_SECTION_END];
} Head;

G_STATIC_ASSERT(sizeof(Mark) == WP_LOG_MARK_SIZE && sizeof(Head) == 40);

static uint32_t crc_of(const Mark *mark)
{
    return wp_crc32(0, (WpSpan){(const char *)mark, offsetof(Mark, own_crc)});
}

static void add_change(WpBytes *out, const WpChange *change)
{
    static const char zeros[ALIGNMENT];
    Head head = {.number = change->number, .parent = change->parent, .time = change->time, .places = change->places};
    for (WpSection section = 0; section < WP_SECTION_END; section++)
        head.sizes[section] = change->sections[section].size;
    wp_bytes_add(out, &head, sizeof head);
    for (const WpSpan *section = change->sections; section < change->sections + WP_SECTION_END; section++) {
        wp_bytes_add(out, section->data, section->size);
        wp_bytes_add(out, zeros, -section->size % ALIGNMENT);
    }
}

void wp_log_record_add(WpBytes *out, uint64_t offset, const WpChanges *changes)
{
    const size_t start = out->size;
    wp_bytes_extend(out, sizeof(Mark));
    WP_FOR_EACH (change, changes)
        add_change(out, change);
    Mark mark = {.magic = MAGIC,
                 .size = out->size - start + sizeof mark,
                 .offset = offset,
                 .content_crc = wp_crc32(0, wp_span_after(wp_bytes_span(out), start + sizeof mark))};
    mark.own_crc = crc_of(&mark);
    memcpy(out->data + start, &mark, sizeof mark);
    wp_bytes_add(out, &mark, sizeof mark);
}

static bool read_mark(WpSpan bytes, size_t at, Mark *mark)
{
    if (at + sizeof *mark > bytes.size || wp_load_u32(bytes.data + at) != MAGIC) return false;
    memcpy(mark, bytes.data + at, sizeof *mark);
    return mark->own_crc == crc_of(mark) && mark->size >= 2 * sizeof *mark + sizeof(Head) &&
           mark->size % ALIGNMENT == 0;
}

static bool read_changes(WpSpan content, WpChanges *changes)
{
    while (content.size >= sizeof(Head)) {
        Head head;
        memcpy(&head, content.data, sizeof head);
        WpChange change = {.number = head.number, .parent = head.parent, .time = head.time, .places = head.places};
        content = wp_span_after(content, sizeof head);
        for (WpSection section = 0; section < WP_SECTION_END; section++) {
            const size_t size = head.sizes[section];
            if (size > content.size) return false;
            change.sections[section] = (WpSpan){content.data, size};
            content = wp_span_after(content, size + -size % ALIGNMENT);
        }
        if (!wp_change_is_sound(&change)) return false;
        wp_vector_push(changes, change);
    }
    return !content.size;
}

/* A power cut can leave a file at its new length, with zeros for the sectors that were not written yet. */
static bool lacks_a_sector(WpSpan record, uint64_t offset)
{
    static const char zeros[SECTOR];
    for (size_t at = 0, size; at < record.size; at += size) {
        size = MIN(SECTOR - (offset + at) % SECTOR, record.size - at);
        if (memcmp(record.data + at, zeros, size) == 0) return true;
    }
    return false;
}

/* A record is torn only if no later one follows it, and some of its own bytes never came. */
static WpRecordState classify_broken_record(WpSpan rest, uint64_t offset)
{
    Mark mark;
    size_t size = SIZE_MAX;
    for (size_t at = 0; at < rest.size; at++) {
        if (!read_mark(rest, at, &mark)) continue;
        if (mark.offset > offset) return WP_RECORD_DAMAGED;
        if (mark.offset == offset) size = mark.size;
    }
    /* The file is cut before each append, so a torn record cannot have bytes after its end. */
    return size > rest.size || (size == rest.size && lacks_a_sector(rest, offset)) ? WP_RECORD_NONE : WP_RECORD_DAMAGED;
}

WpRecordState wp_log_record_take(WpSpan *rest, uint64_t offset, WpChanges *changes)
{
    Mark mark;
    if (!read_mark(*rest, 0, &mark) || mark.offset != offset || mark.size > rest->size)
        return classify_broken_record(*rest, offset);
    const WpSpan content = {rest->data + sizeof mark, mark.size - 2 * sizeof mark};
    if (wp_crc32(0, content) != mark.content_crc || memcmp(content.data + content.size, &mark, sizeof mark) != 0)
        return classify_broken_record(*rest, offset);
    if (!read_changes(content, changes)) return WP_RECORD_DAMAGED;
    *rest = wp_span_after(*rest, mark.size);
    return WP_RECORD_WHOLE;
}
