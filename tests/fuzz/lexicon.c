/* Edits to the sample's lexicon and directory, which are then stored with the right checksums. Whatever they say, a
 * query ends, and reads nothing outside them. */
#include "search/lexicon/lexicon.h"
#include "catalog/version.h"
#include "fuzz.h"
#include "index/directory.h"
#include "search/search.h"

typedef struct {
    uint16_t word; /* counted from the end, where the tables are */
    uint16_t adds;
    uint32_t value;
} Edit;

static WpCheckedFile *forge(const char *path, const WpCheckedFile *sound, WpSpan edits)
{
    g_autofree uint32_t *words = g_memdup2(sound->content, sound->size);
    const size_t count = sound->size / sizeof *words;
    for (Edit edit; edits.size >= sizeof edit;) {
        memcpy(&edit, take_bytes(&edits, sizeof edit).data, sizeof edit);
        uint32_t *word = &words[count - 1 - edit.word % count];
        *word = edit.value + (edit.adds % 2 ? *word : 0);
    }
    g_auto(WpCheckedWriter) writer = {0};
    g_assert(wp_checked_writer_open(&writer, path, NULL) &&
             wp_checked_write(&writer, (WpSpan){(const char *)words, sound->size}, NULL) &&
             wp_checked_writer_finish(&writer, sound->identity, NULL));
    return wp_checked_file_open(path, sound->identity);
}

static void search_with(WpVersion *version, const char *text)
{
    const WpOrigin origin = wp_origin_at(1, 1);
    const WpSearch search = {.datasets = &(WpDatasets){1, {{version->indexes, &version->lexicon}}},
                             .text = text,
                             .filter = &(WpFilter){.type = WP_FILTER_AND},
                             .layers = (1U << WP_LAYER_END) - 1,
                             .origin = &origin,
                             .limit = 3,
                             .deadline = &(WpDeadline){0}};
    g_auto(WpSearchAnswer) answer = {0};
    g_autoptr(GError) error = NULL;
    g_assert(wp_search(&search, &answer, &error) ? answer.found.count <= search.limit
                                                 : wp_error_is(error, WP_ERROR_DAMAGED));
}

static void edit_lexicon(WpSpan edits)
{
    static WpVersion version;
    static WpCachedFile original;
    static WpLexicon sound;
    if (!version.manifest) {
        version.manifest = sample()->manifest;
        for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
            version.indexes[layer] =
                wp_index_new(sample()->index_root, &version.manifest->layers[layer], sample()->store);
        wp_lexicon_file_init(&original, version.indexes);
        g_assert(wp_lexicon_open(&sound, &original, version.indexes, NULL, NULL));
    }
    wp_lexicon_file_init(&version.lexicon, version.indexes);
    g_free(version.lexicon.path);
    version.lexicon.path = scratch_path("lexicon");
    wp_checked_file_free(forge(version.lexicon.path, sound.file, edits));
    for (const char *const *text = (const char *const[]){"a", "cafe aerx", "say hi bar", "京", NULL}; *text; text++)
        search_with(&version, *text);
    wp_cached_file_clear(&version.lexicon);
}

static void edit_directory(WpSpan edits)
{
    static WpCheckedFile *sound;
    g_autofree char *path = scratch_path("directory"), *folder = g_path_get_dirname(path);
    if (!sound) {
        g_autoptr(WpDirectoryTerms) terms = wp_directory_terms_new(0, (WpBuildLimits){folder, 1, 1 << 20});
        const WpSegment segment = {.batch = *sample()->batch};
        g_auto(WpCheckedWriter) writer = {0};
        g_assert(wp_directory_add(terms, 0, &segment, NULL) && wp_checked_writer_open(&writer, path, NULL) &&
                 wp_directory_write(terms, &writer, 1, NULL, NULL) && wp_checked_writer_finish(&writer, 1, NULL));
        sound = wp_checked_file_open(path, 1);
    }
    g_autoptr(WpCheckedFile) file = forge(path, sound, edits);
    for (uint32_t row = 0; row < sample()->batch->rows; row++) {
        WpSegmentList list;
        const bool found = wp_directory_find(file, wp_id_term(wp_batch_id(sample()->batch, row)), &list) &&
                           wp_segment_list_meets(list, 0, 0);
        g_assert(found || edits.size >= sizeof(Edit));
    }
}

static void run(WpSpan input)
{
    edit_lexicon(input);
    edit_directory(input);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN(""));
    for (uint16_t word = 0; word < 300; word += 1 + word / 8) {
        add_seed(seeds, (WpSpan){(const char *)&(Edit){word, 0, UINT32_MAX}, sizeof(Edit)});
        add_seed(seeds, (WpSpan){(const char *)&(Edit){word, 1, 8}, sizeof(Edit)});
    }
}

const Target lexicon_target = {.name = "lexicon", .run = run, .add_seeds = add_seeds};
