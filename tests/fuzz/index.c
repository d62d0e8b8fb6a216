/* Edits to the sample's segment, which is then stored with the right checksums. The file is mostly a bitmap, and bytes
 * that move make nonsense of all that follows, so edits reach further than whole files would. */
#include "base/files.h"
#include "codec/geojson.h"
#include "fuzz.h"
#include "index/part_file.h"
#include "index/queries.h"
#include "index/segment_file.h"
#include "model/filter_parameters.h"

typedef enum { SET_BYTE, SET_WORD, ADD_TO_WORD, FILL_WORDS, CUT_FILE, ACTION_END } Action;

typedef struct {
    uint8_t array; /* by its place in the file, or after those the sizes */
    uint8_t action;
    uint16_t position; /* in bytes or words */
    uint32_t value;
} Edit;

/* The sample's one segment, and its bytes. */
typedef struct {
    WpCheckedFile *file;
    WpSegmentEntry entry;
    WpSpan bytes;
    WpSegment *segment;
} Sound;

static Sound open_sample(void)
{
    const WpPartInfo *part = sample()->manifest->parts;
    g_auto(WpPartWriter) writer = {0};
    g_assert(wp_part_writer_open(&writer, sample()->segment_path, NULL) &&
             wp_part_writer_add(&writer, sample()->batch, NULL) && wp_part_writer_finish(&writer, part, NULL));
    Sound sound = {.file = wp_part_file_open(sample()->segment_path, part), .entry = writer.entries.items[0]};
    g_assert(sound.file);
    sound.bytes = (WpSpan){sound.file->content, sound.entry.size};
    sound.segment = wp_segment_open(sound.bytes, false);
    g_assert(sound.segment);
    return sound;
}

static WpSegmentArrays arrays_of(const WpSegment *segment)
{
    /* The sizes come just before the first array. */
    const size_t room = sizeof(WpSegmentSizes) + -sizeof(WpSegmentSizes) % WP_SEGMENT_ALIGNMENT;
    return wp_segment_arrays((WpSegment *)segment,
                             (const WpSegmentSizes *)((const char *)segment->batch.points - room));
}

static void apply(Edit edit, const Sound *sound, WpBytes *file)
{
    const size_t array = edit.array % (WP_SEGMENT_ARRAYS + 1);
    char *start = file->data;
    size_t size = sizeof(WpSegmentSizes);
    if (array < WP_SEGMENT_ARRAYS) {
        const WpSegmentArray edited = arrays_of(sound->segment).of[array];
        start += edited.size ? (const char *)*edited.start - sound->bytes.data : 0;
        size = edited.size;
    }
    if (size < sizeof(uint32_t)) return; /* the sample leaves some arrays empty */
    uint32_t *words = (uint32_t *)start, *word = words + edit.position % (size / sizeof *words);
    const Action action = edit.action % ACTION_END;
    if (action == SET_BYTE) start[edit.position % size] = (char)edit.value;
    if (action == SET_WORD) *word = edit.value;
    if (action == ADD_TO_WORD) *word += (int8_t)edit.value;
    for (; action == FILL_WORDS && word < words + size / sizeof *words; word++)
        *word = edit.value;
    if (action == CUT_FILE) file->size = MAX((size_t)((char *)word - file->data), sizeof(WpSegmentSizes));
}

static void forge(const Sound *sound, WpSpan edits)
{
    g_auto(WpBytes) bytes = {0};
    wp_bytes_add(&bytes, sound->bytes.data, sound->bytes.size);
    g_assert(bytes.data);
    for (Edit edit; edits.size >= sizeof edit;) {
        memcpy(&edit, take_bytes(&edits, sizeof edit).data, sizeof edit);
        apply(edit, sound, &bytes);
    }
    WpSegmentEntry entry = sound->entry;
    entry.size = bytes.size;
    g_auto(WpPartWriter) writer = {0};
    wp_vector_push(&writer.entries, entry);
    g_assert(wp_part_writer_open(&writer, sample()->segment_path, NULL) &&
             wp_checked_write(&writer.file, wp_bytes_span(&bytes), NULL) &&
             wp_checked_align(&writer.file, WP_SEGMENT_ALIGNMENT, NULL) &&
             wp_part_writer_finish(&writer, sample()->manifest->parts, NULL));
}

static void add_hits(const WpHits *hits, WpBytes *answers)
{
    for (size_t i = 0; i < wp_hits_count(hits); i++) {
        const WpHit *hit = wp_hits_at(hits, i);
        const size_t start = answers->size;
        wp_feature_add(answers, hit, &(WpPlaceFormat){.with_shapes = true});
        check_json(wp_span_after(wp_bytes_span(answers), start));
    }
}

/* Takes the query over. */
static void ask(WpIndex *index, WpQuery query, WpBytes *answers)
{
    g_auto(WpHits) nearest = {0};
    g_auto(WpGroupCounts) counts = {.key = "amenity"};
    g_assert(wp_index_nearest(index, &query, &nearest, NULL, NULL) &&
             wp_index_count(index, &query, &counts, NULL, NULL));
    add_hits(&nearest, answers);
    wp_bytes_add_u32(answers, counts.count);

    static WpTile tile; /* its western and southern edges run through the sample */
    if (!tile.zoom) tile = wp_tile_at(5, 16, 15);
    g_autofree uint32_t *cells = g_new0(uint32_t, WP_TILE_CELLS * WP_TILE_CELLS);
    g_assert(wp_index_density(index, &query, &tile, cells, NULL, NULL));
    wp_query_clear(&query);
}

static WpQuery query_of(const char *tag, const char *q, const char *where, int64_t radius_mm)
{
    WpQuery query = wp_query_of_all();
    query.origin = wp_origin_at(1, 1);
    query.radius_mm = radius_mm;
    query.limit = 2;
    WpFilterParser parser = {.all = query.filter};
    g_assert((!*tag || wp_filter_parse(&parser, "tag", tag, NULL)) && (!*q || wp_filter_parse(&parser, "q", q, NULL)) &&
             wp_filter_parse(&parser, "where", where, NULL));
    return query;
}

static void ask_everything(WpIndex *index, WpBytes *answers)
{
    ask(index, query_of("", "", "", WP_ANYWHERE_MM), answers);
    ask(index, query_of("amenity=cafe,bar", "", "absent IS NULL", 90000000), answers);
    ask(index, query_of("level", "a", "", WP_ANYWHERE_MM), answers);
    ask(index, query_of("", "", "CASEI(name) LIKE '%_b%' OR level < 0 OR \"x y\" = 'last'", WP_ANYWHERE_MM), answers);
    ask(index, query_of("amenity=bar", "", "kind <> 'way' AND lat > 0", WP_ANYWHERE_MM), answers);

    /* Writing every place would take most of the time. The first few have nearly every pair between them. */
    g_auto(WpQuery) all = wp_query_of_all();
    g_auto(WpHits) page = {0};
    g_assert(wp_index_list(index, &all, &(WpRowOrder){0}, &(bool){false}, &page, NULL, NULL));
    add_hits(&page, answers);

    g_autoptr(json_t) summary = wp_index_summary(index, NULL, NULL);
    g_autofree char *kept = g_build_filename(wp_index_folder(index), "summary", NULL);
    g_assert(summary && wp_path_remove(kept, NULL));
    wp_json_add(answers, summary);
}

static GBytes *ask_stored(void)
{
    WpIndex *index = wp_index_new(sample()->index_root, sample()->manifest->layers, sample()->store);
    const WpSegment *segment = wp_index_segment(index, wp_index_segment_node(index, 0, NULL, NULL), NULL, NULL);
    g_assert(segment);
    /* Within a mapped file, ASan would not see a read that runs from one array into the next. */
    const WpSegmentArrays arrays = arrays_of(segment);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(free);
    for (const WpSegmentArray *array = arrays.of; array < arrays.of + WP_SEGMENT_ARRAYS; array++) {
        if (!array->size) continue;
        void *copy = memcpy(malloc(array->size), *array->start, array->size);
        g_ptr_array_add(copies, copy);
        *array->start = copy;
    }
    WpBytes answers = {0};
    ask_everything(index, &answers);
    wp_index_free(index);
    return wp_bytes_steal(&answers);
}

static void run(WpSpan input)
{
    static Sound sound;
    static GBytes *right_answers;
    if (!sound.file) {
        sound = open_sample();
        right_answers = ask_stored();
    }
    forge(&sound, input);
    g_autoptr(WpCheckedFile) file = wp_part_file_open(sample()->segment_path, sample()->manifest->parts);
    g_assert(file);
    g_autofree WpSegment *trusted = wp_part_file_segment(file, 0, sound.entry.box, sound.entry.rows);
    /* A rebuild is slow and always the same, so only a lone edit goes on to it. */
    if (!trusted && input.size != sizeof(Edit)) return;
    g_autoptr(GBytes) answers = ask_stored();
    g_assert(trusted || g_bytes_equal(answers, right_answers));
}

static void add_seeds(GPtrArray *seeds)
{
    for (unsigned array = 0; array <= WP_SEGMENT_ARRAYS; array++) {
        const Edit edits[] = {{array, SET_BYTE, 1, 0xf0},
                              {array, SET_WORD, 9, INT32_MAX},
                              {array, ADD_TO_WORD, 7, 1},
                              {array, FILL_WORDS, 0, 0},
                              {array, CUT_FILE, 1}};
        for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
            add_seed(seeds, (WpSpan){(const char *)&edits[i], sizeof *edits});
    }
}

const Target index_target = {.name = "index", .run = run, .add_seeds = add_seeds};
