#include "catalog/rollback.h"
#include "catalog/tidy.h"
#include "storage/feed_files.h"
#include "storage/log.h"
#include "storage/notes.h"
#include "storage/versions.h"

enum { CHANGES_LISTED = 100 };

static GPtrArray *read_kept(WpStore *store, const char *dataset, WpHistory *history, const WpDeadline *deadline,
                            GError **error)
{
    if (!wp_name_is_valid(dataset)) return g_ptr_array_new();
    return wp_history_read(store, dataset, history, deadline, error)
               ? wp_versions_kept(store, dataset, history, deadline, error)
               : NULL;
}

static bool check_exists(const char *dataset, const GPtrArray *kept, GError **error)
{
    if (!kept) return false;
    if (kept->len) return true;
    return wp_fail(error, WP_ERROR_NOT_FOUND, "there is no dataset named \"%.60s\" in this store", dataset);
}

static void list_state(json_t *states, const char *label, json_t *places, const char *source, const char *created,
                       bool is_current)
{
    json_array_append_new(states, json_pack("{s:s, s:o?, s:s?, s:s?, s:b}", "version", label, "places", places,
                                            "source", source, "created", created, "current", is_current));
}

/* Lists the latest changes while there is room. A damaged log has none to go back to. */
static bool list_changes(WpStore *store, const WpManifest *manifest, bool *is_current, unsigned *room, json_t *states,
                         const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpLog) log = wp_log_new(store, manifest->dataset, manifest->version);
    g_autoptr(GError) cause = NULL;
    if (!wp_log_read(log, deadline, &cause) && !wp_error_is_lost(cause)) return wp_fail_with(error, &cause);
    const WpLogEnd end = cause ? (WpLogEnd){0} : wp_log_end(log);
    for (uint32_t number = end.count; number; number--) {
        const bool is_head = *is_current && number == end.head;
        if (!*room && !is_head) continue;
        const WpChange change = wp_log_change(log, number);
        g_autoptr(json_t) note = wp_change_note(&change);
        g_autofree char *created = wp_time_text(change.time);
        char label[WP_LABEL_MAX + 1];
        wp_label_format(manifest->version, number, label);
        list_state(states, label, json_integer((json_int_t)change.places), wp_note_source(note), created, is_head);
        *room -= *room > 0;
    }
    *is_current &= !end.head;
    return true;
}

json_t *wp_dataset_versions(WpStore *store, const char *dataset, bool only_osm, const WpDeadline *deadline,
                            GError **error)
{
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = read_kept(store, dataset, &history, deadline, error);
    if (!check_exists(dataset, kept, error)) return NULL;
    g_autoptr(json_t) versions = json_array();
    for (unsigned i = 0, room = CHANGES_LISTED; i < kept->len; i++) {
        const char *id = kept->pdata[i];
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, id, deadline, &cause);
        if (!manifest && !wp_error_is_lost(cause) && !wp_error_is(cause, WP_ERROR_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (only_osm && (!manifest || wp_manifest_is_table(manifest))) continue;
        g_autofree char *created = wp_id_time(id);
        bool is_current = g_str_equal(id, history.current);
        if (manifest && (room || is_current) &&
            !list_changes(store, manifest, &is_current, &room, versions, deadline, error))
            return NULL;
        const char *source = !manifest ? NULL : manifest->update_name ? manifest->update_name : manifest->source_name;
        list_state(versions, id, manifest ? json_integer((json_int_t)manifest->places) : NULL, source, created,
                   is_current);
    }
    return g_steal_pointer(&versions);
}

json_t *wp_dataset_damage(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = read_kept(store, dataset, &history, deadline, error);
    if (!kept) return NULL;
    g_autoptr(json_t) damage = json_array();
    for (unsigned i = 0; i < kept->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, kept->pdata[i], deadline, &cause);
        if ((manifest && wp_version_verify(store, manifest, WP_VERIFY_SIZES, deadline, &cause)) ||
            wp_error_is(cause, WP_ERROR_CONFLICT))
            continue;
        if (!wp_error_is_lost(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        json_array_append_new(damage,
                              json_sprintf("version %s is damaged: %s", (char *)kept->pdata[i], cause->message));
    }
    return g_steal_pointer(&damage);
}

/* The state of one rollback. It starts with the first three members set. */
typedef struct {
    const WpStorage *storage;
    const char *dataset;
    const WpDeadline *deadline;
    WpHistory history;
    GPtrArray *kept;
    /* The state to publish. */
    WpManifest *manifest;
    WpLog *log;
    uint32_t change;
} Rollback;

static void forget_target(Rollback *self)
{
    g_clear_pointer(&self->manifest, wp_manifest_free);
    g_clear_pointer(&self->log, wp_log_free);
}

static void rollback_clear(Rollback *self)
{
    forget_target(self);
    wp_history_clear(&self->history);
    g_clear_pointer(&self->kept, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rollback, rollback_clear)

static bool refuse_target(const char *version, const GError *cause, GError **error)
{
    return wp_fail(error, wp_error_is_lost(cause) ? WP_ERROR_CONFLICT : cause->code,
                   "version %s cannot be published: %s", version, cause->message);
}

/* Makes the head of this version's log the target. */
static bool read_target(Rollback *self, const char *version, GError **error)
{
    WpStore *store = self->storage->store;
    forget_target(self);
    self->manifest = wp_manifest_read(store, self->dataset, version, self->deadline, error);
    self->log = self->manifest ? wp_log_open(store, self->dataset, version, self->deadline, error) : NULL;
    if (self->log) self->change = wp_log_end(self->log).head;
    return self->log != NULL;
}

static bool open_target(Rollback *self, const char *version, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return read_target(self, version, &cause) || refuse_target(version, cause, error);
}

/* A retired version is not listed, but its files are there until its grace period ends. */
static bool has_version(const Rollback *self, const char *version)
{
    return wp_ids_contain(self->kept, version) || wp_history_was_published(&self->history, version);
}

static bool choose_wanted(Rollback *self, const char *wanted, GError **error)
{
    WpLabel label;
    if (wp_label_parse(wanted, &label) && has_version(self, label.version)) {
        if (!open_target(self, label.version, error)) return false;
        self->change = label.change;
        if (label.change <= wp_log_end(self->log).count) return true;
    }
    return wp_fail(error, WP_ERROR_NOT_FOUND, "%s has no version \"%.40s\": GET /datasets/%s/versions lists them",
                   self->dataset, wanted, self->dataset);
}

static bool choose_previous_version(Rollback *self, GError **error)
{
    const WpHistory *history = &self->history;
    const char *previous = wp_history_previous(history);
    for (unsigned i = 0; !previous && i < self->kept->len; i++)
        if (!wp_history_find(history, self->kept->pdata[i]) &&
            (!*history->current || strcmp(self->kept->pdata[i], history->current) < 0))
            previous = self->kept->pdata[i];
    if (previous) return open_target(self, previous, error);
    return wp_fail(error, WP_ERROR_CONFLICT, "%s has no version from before the published one, %s", self->dataset,
                   history->current);
}

/* A checkpoint changes no data, so it does not count as a step. If it has no changes of its own, the target is the
 * state before the last change that it folded in. */
static bool choose_step_back(Rollback *self, GError **error)
{
    if (!*self->history.current) return choose_previous_version(self, error);
    g_autoptr(GError) cause = NULL;
    if (!read_target(self, self->history.current, &cause)) {
        /* If only the log is damaged, going to the version before would give up a sound import unasked. */
        if (!self->manifest && (wp_error_is_lost(cause) || wp_error_is(cause, WP_ERROR_CONFLICT)))
            return choose_previous_version(self, error);
        return refuse_target(self->history.current, cause, error);
    }
    WpLabel folded;
    if (!self->change && self->manifest->checkpoint_of && wp_label_parse(self->manifest->checkpoint_of, &folded)) {
        if (!has_version(self, folded.version))
            return wp_fail(error, WP_ERROR_CONFLICT,
                           "the state before the last change of %s is no longer kept, and an older one lacks other "
                           "changes too: name one that GET /datasets/%s/versions lists",
                           self->dataset, self->dataset);
        g_autofree char *label = g_strdup(self->manifest->checkpoint_of);
        if (!choose_wanted(self, label, error)) return false;
    }
    if (!self->change) return choose_previous_version(self, error);
    self->change = wp_log_change(self->log, self->change).parent;
    return true;
}

/* The head moves first, so that CURRENT never shows the version with the wrong changes. */
static bool publish(Rollback *self, WpLease *lease, GError **error)
{
    const WpStorage *storage = self->storage;
    const WpManifest *manifest = self->manifest;
    const WpDeadline *deadline = self->deadline;
    if ((storage->hooks && !storage->hooks->prepare(storage->hooks, manifest, deadline, error)) ||
        !wp_feed_pause(storage->store, self->dataset, deadline, error) ||
        !wp_log_move_head(self->log, lease, self->change, deadline, error) ||
        !wp_current_write(storage->store, lease, self->dataset, manifest->version, deadline, error))
        return false;
    wp_history_adopt(&self->history, manifest->version);
    wp_history_publish(&self->history, manifest->version);
    if (wp_history_write(storage->store, lease, self->dataset, &self->history, deadline, error) &&
        (!storage->hooks || storage->hooks->publish(storage->hooks, manifest, deadline, error)))
        return true;
    return wp_fail_prefixed(error, "version %s is published, but the rollback did not finish: ", manifest->version);
}

json_t *wp_dataset_roll_back(const WpStorage *storage, const char *dataset, const char *label,
                             const WpDeadline *deadline, GError **error)
{
    WpStore *store = storage->store;
    /* A first look, so that a mistyped name or folder gets no lease. */
    g_auto(WpHistory) first_history = {0};
    g_autoptr(GPtrArray) first_kept = read_kept(store, dataset, &first_history, deadline, error);
    g_autoptr(WpLease) lease =
        check_exists(dataset, first_kept, error) ? wp_dataset_lease(storage, dataset, deadline, error) : NULL;
    g_auto(Rollback) self = {.storage = storage, .dataset = dataset, .deadline = deadline};
    self.kept = lease ? read_kept(store, dataset, &self.history, deadline, error) : NULL;
    if (!check_exists(dataset, self.kept, error) ||
        !(label ? choose_wanted(&self, label, error) : choose_step_back(&self, error)))
        return NULL;
    /* Going back within the published version's log takes nothing from its parts that is not served already. */
    const bool stays_in_log = wp_log_end(self.log).count && g_str_equal(self.manifest->version, self.history.current);
    g_autoptr(GError) cause = NULL;
    if (!stays_in_log && !wp_version_verify(store, self.manifest, wp_verify_usual_depth(store), deadline, &cause)) {
        refuse_target(self.manifest->version, cause, error);
        return NULL;
    }
    if (!publish(&self, lease, error)) return NULL;
    char reached[WP_LABEL_MAX + 1];
    wp_label_format(self.manifest->version, self.change, reached);
    return json_pack("{s:s, s:I, s:s}", "version", reached, "places",
                     (json_int_t)(self.change ? wp_log_change(self.log, self.change).places : self.manifest->places),
                     "source", self.manifest->source_name);
}
