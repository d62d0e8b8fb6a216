#include "ingest/osm/kept_objects.h"
#include "ingest/osm/changes.h"
#include "ingest/osm/kept_blocks.h"

struct WpKeptObjects {
    const WpReadContext *input;
    WpKeptBlocks *blocks;
    GHashTable *newest[WP_KIND_ROW];  /* sets of records, which begin with their ids */
    GHashTable *members[WP_KIND_ROW]; /* the same for those that were prepared, as they are in the version itself */
};

WpKeptObjects *wp_kept_objects_open(const WpReadContext *input, GError **error)
{
    WpKeptBlocks *blocks = wp_kept_blocks_open(input, error);
    if (!blocks) return NULL;
    WpKeptObjects *self = g_new(WpKeptObjects, 1);
    *self = (WpKeptObjects){.input = input, .blocks = blocks};
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        self->newest[kind] = g_hash_table_new(g_int64_hash, g_int64_equal);
        self->members[kind] = g_hash_table_new(g_int64_hash, g_int64_equal);
    }
    return self;
}

void wp_kept_objects_free(WpKeptObjects *self)
{
    for (WpKind kind = 0; kind < WP_KIND_ROW; kind++) {
        g_hash_table_unref(self->newest[kind]);
        g_hash_table_unref(self->members[kind]);
    }
    wp_kept_blocks_free(self->blocks);
    g_free(self);
}

const WpObjectRecord *wp_kept_objects_get(const WpKeptObjects *self, WpKind kind, int64_t id)
{
    const WpObjectRecord *newest = g_hash_table_lookup(self->newest[kind], &id);
    return newest ? newest : g_hash_table_lookup(self->members[kind], &id);
}

void wp_kept_objects_put(WpKeptObjects *self, const WpObjectRecord *record)
{
    g_hash_table_add(self->newest[record->kind], (void *)record);
}

unsigned wp_object_key_bits(const WpPlaceRule *rule, WpSpan tags, WpPbfObject *room)
{
    unsigned all = 0;
    room->key_bits.count = 0;
    for (WpSpan pair; wp_tags_next(&tags, &pair);) {
        const unsigned bits = wp_place_rule_key_bits(rule, wp_span_of_text(pair.data));
        wp_vector_push(&room->key_bits, bits);
        all |= bits;
    }
    return all;
}

static bool may_be_place(const WpKeptObjects *self, const WpObjectRecord *record)
{
    if (record->kind == WP_KIND_NODE) return record->tags_size;
    const WpPbfObject content = wp_object_record_content(record);
    g_auto(WpPbfObject) room = {0};
    return wp_place_rule_accepts_keys(
        wp_object_key_bits(&self->input->options->rule, wp_bytes_span(&content.tags), &room));
}

/* It chooses as a reading of the whole files does. */
static void take_if_newest(void *context, WpObjectRecord *found, unsigned file)
{
    WpKeptObjects *self = context;
    WpObjectRecord *known = g_hash_table_lookup(self->newest[found->kind], found);
    if (file == WP_KEPT_FLOORS) {
        if (known) known->floor = found->version;
    } else if (!known ||
               (file != WP_KEPT_EXTRACTS           ? wp_change_wins(found->version, known->version)
                : found->version != known->version ? found->version > known->version
                                                   : may_be_place(self, found) >= may_be_place(self, known))) {
        wp_kept_objects_put(self, found);
    }
}

static WpI64Vector list_unknown(const WpKeptObjects *self, WpKind kind, const WpI64Vector *ids, bool takes_members)
{
    WpI64Vector unknown = {0};
    WP_FOR_EACH (id, ids)
        if (!g_hash_table_contains(self->newest[kind], id) &&
            !(takes_members && g_hash_table_contains(self->members[kind], id)))
            wp_vector_push(&unknown, *id);
    return unknown;
}

/* The log has only versions that have won, so the latest there is the newest of all. Each change has them by kind. */
static void fetch_from_log(WpKeptObjects *self, WpKind kind, const WpI64Vector *ids)
{
    g_autoptr(WpIdSet) wanted = wp_id_set_new(ids);
    WP_FOR_EACH (change, &self->input->update.pending) {
        WpSpan rest = change->sections[WP_SECTION_OBJECTS];
        for (const WpObjectRecord *record; (record = wp_object_record_take(&rest)) && record->kind <= kind;)
            if (record->kind == kind && wp_id_set_has(wanted, record->id)) wp_kept_objects_put(self, record);
    }
}

bool wp_kept_objects_fetch(WpKeptObjects *self, WpKind kind, const WpI64Vector *ids, GError **error)
{
    WP_AUTO_VECTOR WpI64Vector unknown = list_unknown(self, kind, ids, false);
    if (!unknown.count) return true;
    wp_ids_sort(&unknown);
    fetch_from_log(self, kind, &unknown);
    WP_AUTO_VECTOR WpI64Vector rest = list_unknown(self, kind, &unknown, true);
    g_autoptr(WpIdSet) wanted = wp_id_set_new(&rest);
    return wp_kept_blocks_find_objects(self->blocks, WP_KEPT_CHANGES, kind, wanted, take_if_newest, self, error);
}

static void take_member(void *context, WpObjectRecord *found, unsigned file G_GNUC_UNUSED)
{
    g_hash_table_add(((WpKeptObjects *)context)->members[found->kind], found);
}

bool wp_kept_objects_prepare_members(WpKeptObjects *self, const WpI64Vector *ways, GError **error)
{
    g_autoptr(WpIdSet) wanted = wp_id_set_new(ways);
    return wp_kept_blocks_find_objects(self->blocks, WP_KEPT_MEMBERS, WP_KIND_WAY, wanted, take_member, self, error);
}

bool wp_kept_objects_follow_links(WpKeptObjects *self, WpKind kind, WpI64Vector *parts, WpI64Vector wholes[WP_KIND_ROW],
                                  GError **error)
{
    wp_ids_sort(parts);
    g_autoptr(WpIdSet) wanted = wp_id_set_new(parts);
    WP_AUTO_VECTOR WpLinks links = {0};
    if (!wp_kept_blocks_find_links(self->blocks, kind, wanted, &links, error)) return false;
    WP_FOR_EACH (change, &self->input->update.pending) {
        const WpSpan section = change->sections[WP_SECTION_LINKS];
        for (const WpLink *link = (const WpLink *)section.data, *end = link + section.size / sizeof *link; link < end;
             link++)
            if (link->part_kind == kind && wp_id_set_has(wanted, link->part)) wp_vector_push(&links, *link);
    }
    WP_FOR_EACH (link, &links)
        if (link->whole_kind > kind && link->whole_kind < WP_KIND_ROW)
            wp_vector_push(&wholes[link->whole_kind], link->whole);
    return true;
}
