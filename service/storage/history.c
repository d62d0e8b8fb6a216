#include "storage/history.h"

static const char *const state_names[WP_VERSION_STATE_END] = {"started", "committing", "kept", "retired"};

void wp_history_clear(WpHistory *history)
{
    g_free(history->entries);
    json_decref(history->last_file);
    *history = (WpHistory){0};
}

WpHistoryEntry *wp_history_find(const WpHistory *history, const char *version)
{
    for (size_t i = 0; i < history->count; i++)
        if (g_str_equal(history->entries[i].version, version)) return &history->entries[i];
    return NULL;
}

static WpHistoryEntry *insert(WpHistory *history, size_t at, const char *version, WpVersionState state)
{
    WpHistoryEntry entry = {.state = state};
    g_strlcpy(entry.version, version, sizeof entry.version);
    history->entries = g_renew(WpHistoryEntry, history->entries, history->count + 1);
    memmove(history->entries + at + 1, history->entries + at, (history->count++ - at) * sizeof entry);
    history->entries[at] = entry;
    return &history->entries[at];
}

static bool parse_entry(WpHistory *history, json_t *json)
{
    const char *version, *state_name, *replaced = "", *boot = "";
    json_int_t turn, uptime_us = 0;
    if (json_unpack(json, "{s:s, s:s, s:I, s?s, s?{s:s, s:I}}", "version", &version, "state", &state_name, "turn",
                    &turn, "replaced", &replaced, "retired", "boot", &boot, "uptime_us", &uptime_us) != 0 ||
        !wp_id_is_valid(version) || (*replaced && !wp_id_is_valid(replaced)) || !g_str_is_ascii(boot) || turn < 0 ||
        turn > INT64_MAX / 2 || uptime_us < 0 || wp_history_find(history, version))
        return false;
    WpHistoryEntry *entry = insert(history, history->count, version, WP_VERSION_STARTED);
    while (entry->state < WP_VERSION_STATE_END && !g_str_equal(state_names[entry->state], state_name))
        entry->state++;
    entry->turn = turn;
    const json_t *is_update = json_object_get(json, "update");
    if (is_update) entry->origin = json_is_true(is_update) ? WP_ORIGIN_UPDATE : WP_ORIGIN_IMPORT;
    entry->retired.us = uptime_us;
    g_strlcpy(entry->retired.boot, boot, sizeof entry->retired.boot);
    g_strlcpy(entry->replaced, replaced, sizeof entry->replaced);
    return entry->state < WP_VERSION_STATE_END;
}

bool wp_history_parse(WpHistory *history, WpSpan text)
{
    g_autoptr(json_t) json = wp_json_parse(text, NULL);
    json_t *versions = json_object_get(json, "versions");
    bool sound = json_is_array(versions);
    for (size_t i = 0; sound && i < json_array_size(versions); i++)
        sound = parse_entry(history, json_array_get(versions, i));
    history->keep = CLAMP(wp_json_integer(json, "keep_versions"), 0, WP_KEEP_VERSIONS_MAX);
    history->last_file = json_incref(json_object_get(json, "last_file"));
    if (!sound) wp_history_clear(history);
    return sound;
}

GBytes *wp_history_format(const WpHistory *history)
{
    json_t *versions = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const WpHistoryEntry *entry = &history->entries[i];
        json_t *retired = entry->state != WP_VERSION_RETIRED ? NULL
                                                             : json_pack("{s:s, s:I}", "boot", entry->retired.boot,
                                                                         "uptime_us", (json_int_t)entry->retired.us);
        json_array_append_new(versions,
                              json_pack("{s:s, s:s, s:I, s:s*, s:o*, s:o*}", "version", entry->version, "state",
                                        state_names[entry->state], "turn", (json_int_t)entry->turn, "replaced",
                                        *entry->replaced ? entry->replaced : NULL, "retired", retired, "update",
                                        entry->origin ? json_boolean(entry->origin == WP_ORIGIN_UPDATE) : NULL));
    }
    g_autoptr(json_t) json =
        json_pack("{s:o, s:o*, s:O*}", "versions", versions, "keep_versions",
                  history->keep ? json_integer(history->keep) : NULL, "last_file", history->last_file);
    return wp_json_to_line(json);
}

bool wp_history_was_published(const WpHistory *history, const char *version)
{
    const WpHistoryEntry *entry = wp_history_find(history, version);
    return entry && entry->turn;
}

void wp_history_forget(WpHistory *history, const char *version)
{
    WpHistoryEntry *entry = wp_history_find(history, version);
    if (entry) memmove(entry, entry + 1, (history->entries + --history->count - entry) * sizeof *entry);
}

void wp_history_start(WpHistory *history, const char *version)
{
    const WpHistoryEntry *entry = wp_history_find(history, version);
    if (entry && (entry->turn || entry->state == WP_VERSION_COMMITTING)) return;
    wp_history_forget(history, version);
    insert(history, history->count, version, WP_VERSION_STARTED);
}

void wp_history_adopt(WpHistory *history, const char *version)
{
    size_t at = 0;
    while (at < history->count && strcmp(history->entries[at].version, version) < 0)
        at++;
    if (!wp_history_find(history, version)) insert(history, at, version, WP_VERSION_KEPT);
}

static const WpHistoryEntry *last_published(const WpHistory *history)
{
    const WpHistoryEntry *last = NULL;
    for (size_t i = 0; i < history->count; i++)
        if (history->entries[i].turn > (last ? last->turn : 0)) last = &history->entries[i];
    return last;
}

void wp_history_publish(WpHistory *history, const char *version)
{
    const WpHistoryEntry *found = last_published(history), last = found ? *found : (WpHistoryEntry){0};
    g_strlcpy(history->current, version, sizeof history->current);
    WpHistoryEntry *entry = wp_history_find(history, history->current);
    if (!entry || (!entry->turn && entry->state != WP_VERSION_KEPT)) {
        wp_history_forget(history, history->current);
        entry = insert(history, history->count, history->current, WP_VERSION_KEPT);
        g_strlcpy(entry->replaced, last.version, sizeof entry->replaced);
    }
    entry->state = WP_VERSION_KEPT;
    if (!g_str_equal(last.version, history->current)) entry->turn = last.turn + 1;
}

void wp_history_substitute(WpHistory *history, const char *copy, WpUptime now)
{
    wp_history_forget(history, copy);
    WpHistoryEntry *original = wp_history_find(history, history->current);
    const WpHistoryEntry before = *original;
    original->state = WP_VERSION_RETIRED;
    original->retired = now;
    WpHistoryEntry *entry = insert(history, original - history->entries + 1, copy, WP_VERSION_KEPT);
    entry->turn = before.turn + 1;
    g_strlcpy(entry->replaced, before.replaced, sizeof entry->replaced);
    for (entry = history->entries; entry < history->entries + history->count; entry++)
        if (g_str_equal(entry->replaced, before.version)) g_strlcpy(entry->replaced, copy, sizeof entry->replaced);
    g_strlcpy(history->current, copy, sizeof history->current);
}

static const WpHistoryEntry *latest_import(const WpHistory *history)
{
    const WpHistoryEntry *latest = NULL;
    for (const WpHistoryEntry *entry = history->entries; entry < history->entries + history->count; entry++)
        if (entry->state == WP_VERSION_KEPT && entry->origin != WP_ORIGIN_UPDATE &&
            entry->turn > (latest ? latest->turn : 0))
            latest = entry;
    return latest;
}

void wp_history_retire(WpHistory *history, unsigned keep, WpUptime now)
{
    if (keep) history->keep = keep;
    keep = history->keep ? history->keep : WP_KEEP_VERSIONS_DEFAULT;
    const WpHistoryEntry *current = wp_history_find(history, history->current),
                         *import = current ? latest_import(history) : NULL;
    for (size_t i = 0; current && i < history->count; i++) {
        WpHistoryEntry *entry = &history->entries[i];
        unsigned later = 0;
        for (size_t other = 0; other < history->count; other++)
            later += history->entries[other].state == WP_VERSION_KEPT && history->entries[other].turn > entry->turn;
        if (entry->state != WP_VERSION_KEPT || later < keep || g_str_equal(entry->version, current->replaced)) continue;
        if (import && (entry == import || g_str_equal(entry->version, import->replaced))) continue;
        entry->state = WP_VERSION_RETIRED;
        entry->retired = now;
    }
}

const char *wp_history_previous(const WpHistory *history)
{
    const WpHistoryEntry *current = wp_history_find(history, history->current);
    const WpHistoryEntry *choice = current ? wp_history_find(history, current->replaced) : last_published(history);
    if (choice && choice != current && choice->state == WP_VERSION_KEPT) return choice->version;
    for (size_t i = current ? (size_t)(current - history->entries) : history->count; i-- > 0;)
        if (history->entries[i].state == WP_VERSION_KEPT) return history->entries[i].version;
    return NULL;
}
