/* A reply of HiveServer2 to a call named F. It is read both as a refusal and as rows. */
#include "cluster/hive/rows.h"
#include "cluster/hive/rpc.h"
#include "codec/result_writer.h"
#include "codec/thrift/binary.h"
#include "fuzz.h"

static void add_cell(WpResultWriter *result, WpHiveValue value)
{
    if (value.type == WP_HIVE_NULL) wp_result_null(result);
    if (value.type == WP_HIVE_BOOLEAN) wp_result_boolean(result, value.integer);
    if (value.type == WP_HIVE_INTEGER) wp_result_fixed(result, value.integer, 0);
    if (value.type == WP_HIVE_REAL) wp_result_real(result, value.real);
    if (value.type == WP_HIVE_TEXT) wp_result_text(result, value.bytes);
    if (value.type == WP_HIVE_BINARY) wp_result_binary(result, value.bytes);
}

static void write_rows(const WpHiveRows *rows, bool csv)
{
    g_auto(WpBytes) out = {0};
    WpResultWriter result = {.out = &out, .csv = csv};
    wp_bytes_add_byte(&out, '{');
    for (size_t row = 0; row < rows->count; row++, wp_result_end_row(&result))
        for (size_t column = 0; column <= rows->column_count; column++) /* the engines ask for columns by number */
            add_cell(&result, wp_hive_value(rows, row, column));
    wp_result_end(&result);
    wp_bytes_add_byte(&out, '}');
    if (!csv) check_json(wp_bytes_span(&out));
}

static void run(WpSpan input)
{
    g_auto(WpThrift) reply = {0};
    if (wp_binary_read(input, "F", &reply) == WP_BINARY_MALFORMED) return;
    const WpThrift *response = wp_thrift_field(&reply, 0), *status = wp_thrift_field(response, 1);
    g_autoptr(GError) error = NULL;
    const bool accepted = wp_hive_refusal(&(WpHiveServer){.address.authority = "hive"}, wp_thrift_bytes(status, 3),
                                          wp_thrift_bytes(status, 5), &error);
    g_assert(!check_outcome(accepted, error));
    WpHiveRows rows;
    if (!wp_hive_rows_init(&rows, wp_thrift_field(response, 3))) return;
    write_rows(&rows, false);
    write_rows(&rows, true);
}

#define REPLY "\x80\1\0\2\0\0\0\1F\0\0\0\0\x0c\0\0"
#define COLUMN(member, type, values) "\x0c\0" member "\x0f\0\1" type "\0\0\0\2" values "\x0b\0\2\0\0\0\1\2\0\0"

static void add_seeds(GPtrArray *seeds)
{
    g_auto(WpBytes) rows = {0};
    const WpSpan pieces[] = {SPAN(REPLY "\x0c\0\3\x0f\0\3\x0c\0\0\0\4"),
                             SPAN(COLUMN("\7", "\x0b", "\0\0\0\2=a\0\0\0\0")),
                             SPAN(COLUMN("\6", "\4", "\x3f\xf8\0\0\0\0\0\0\0\0\0\0\0\0\0\0")),
                             SPAN(COLUMN("\3", "\6", "\xff\xfe\0\1")), SPAN(COLUMN("\1", "\2", "\1\0") "\0\0\0")};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        wp_bytes_add(&rows, pieces[i].data, pieces[i].size);
    add_seed(seeds, wp_bytes_span(&rows));
    add_seed(seeds, SPAN(REPLY "\x0c\0\1\x08\0\1\0\0\0\3\x0b\0\3\0\0\0\5"
                               "42S02\x0b\0\5\0\0\0\3a\nb\0\x0d\0\2\3\2\0\0\0\1\0\0\0\0"));
}

const Target thrift_target = {.name = "thrift", .run = run, .add_seeds = add_seeds};
