#include "ingest/describe.h"
#include "base/text.h"
#include "ingest/inherit.h"

static json_t *next_position(const WpReadContext *input)
{
    const WpManifest *published = input->update.published;
    const WpFeedPosition *before = published ? &published->position : &(WpFeedPosition){0},
                         lasting = {.has_first_sequence = before->has_first_sequence,
                                    .first_sequence = before->first_sequence,
                                    .download = before->download,
                                    .files = before->files};
    g_auto(WpFeedPosition) position = {0};
    wp_feed_position_update(&position, input->base ? before : &lasting);
    wp_feed_position_update(&position, &input->result.position);
    if (input->update.position) wp_feed_position_update(&position, input->update.position);
    return wp_feed_position_json(&position);
}

/* A pump cannot see the dataset, so its drain checks that there was nothing to inherit. */
static json_t *list_not_given(const WpReadContext *input)
{
    json_t *names = json_array();
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        if (wp_words_contain(wp_inheritable_options(!g_str_equal(input->result.objects, "rows")), option->name) &&
            !wp_parameters_find(&input->options->given, option->name))
            json_array_append_new(names, json_string(option->name));
    return names;
}

static json_t *describe_file(const WpReadContext *input)
{
    return json_pack("{s:s, s:I, s:I}", "name", input->source->name, "size", (json_int_t)input->source->size, "crc32",
                     (json_int_t)input->result.source_crc32);
}

/* NULL if there are none. */
static json_t *list_address_columns(const WpReadContext *input)
{
    json_t *columns = input->result.address_keys ? json_array() : NULL;
    for (char **key = input->result.address_keys; key && *key; key++)
        json_array_append_new(columns, json_string(*key));
    return columns;
}

json_t *wp_describe_change(const WpReadContext *input)
{
    return json_pack("{s:s, s:o, s:O*, s:{s:o, s:o, s:o*, s:s*}}", "job", input->update.attempt->job, "counts",
                     wp_progress_counts_json(input->progress), "diff", input->result.new_diff, "members", "update",
                     describe_file(input), "position", next_position(input), "address_columns",
                     list_address_columns(input), "attribution", input->result.attribution);
}

/* A checkpoint has the rows of the state that it is made from, so it says the same of them. */
static json_t *describe_checkpoint(const WpReadContext *input)
{
    json_t *members = json_deep_copy(input->base->json);
    json_object_del(members, "public");
    json_object_del(members, "migrated_from");
    json_object_del(members, "not_inherited");
    json_object_update_new(members, json_pack("{s:s, s:s, s:o, s:O*, s:b, s:b}", "version", input->update.version,
                                              "checkpoint_of", input->base->label, "counts",
                                              wp_progress_counts_json(input->progress), "kept", input->result.kept,
                                              "forced", true, "named_after_file", false));
    return members;
}

json_t *wp_describe_version(const WpReadContext *input)
{
    if (input->update.is_checkpoint) return describe_checkpoint(input);
    const WpImportOptions *options = input->options;
    g_autoptr(json_t) file = describe_file(input);
    json_t *members = json_pack(
        "{s:s, s:s, s:O, s:s, s:s?, s:s, s:o, s:o, s:i, s:b, s:b, s:o*, s:O*, s:o}", "dataset", options->dataset,
        "version", input->update.version, "source", file, "source_format", input->result.format, "attribution",
        input->result.attribution, "objects", input->result.objects, "options",
        wp_import_options_for_manifest(options, input->result.objects), "counts",
        wp_progress_counts_json(input->progress), "rule", WP_PLACE_RULE_REVISION, "forced", options->force,
        "named_after_file", input->update.named_after_file && !input->base, "keyed",
        input->result.keyed ? json_true() : NULL, "kept", input->result.kept, "position", next_position(input));
    if (input->base) {
        /* The dataset still comes from its first file, and is read as that was. */
        json_object_set(members, "update", file);
        for (const char *const *name = (const char *const[]){"source", "source_format", "options", NULL}; *name; name++)
            json_object_set_new(members, *name, json_deep_copy(json_object_get(input->base->json, *name)));
    }
    if (input->result.name_column) json_object_set_new(members, "name_column", json_string(input->result.name_column));
    json_t *address = list_address_columns(input);
    if (address) json_object_set_new(members, "address_columns", address);
    if (options->visibility)
        json_object_set_new(members, "public", json_boolean(options->visibility == WP_VISIBILITY_PUBLIC));
    if (!input->update.store && !options->reset) json_object_set_new(members, "not_inherited", list_not_given(input));
    return members;
}
