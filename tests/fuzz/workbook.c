/* A number format, a workbook's styles and a sheet. A format shows clean text, and copying is safe. */
#include "codec/workbook/workbook.h"
#include "base/text.h"
#include "codec/workbook/number_format.h"
#include "fuzz.h"
#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>

static void add_member(struct archive *zip, const char *name, const char *text)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0600);
    archive_write_header(zip, entry);
    archive_write_data(zip, text, strlen(text));
    archive_entry_free(entry);
}

static void copy(WpSource *from, WpSource *to)
{
    g_autoptr(GError) error = NULL;
    wp_source_end_writing(from);
    const bool copied = wp_workbook_copy_as_shown(from, to->fd, NULL, &error);
    check_outcome(copied, error);
}

static void run(WpSpan input)
{
    const uint8_t choice = take_byte(&input);
    g_autofree char *code = take_text(&input), *styles = take_text(&input), *sheet = take_text(&input);
    g_auto(WpBytes) shown = {0};
    const bool applies = wp_number_format_apply(code, choice * choice * (choice % 3 ? 45.0 : 0.37), choice & 1, &shown);
    g_assert(wp_text_is_clean(wp_bytes_span(&shown)) && (applies || !shown.size));

    g_auto(WpSource) first = {.fd = memfd_create("first", 0)}, second = {.fd = memfd_create("second", 0)};
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_in_last_block(zip, 1);
    archive_write_open_fd(zip, first.fd);
    add_member(zip, choice & 2 ? "content.xml" : "xl/worksheets/sheet1.xml", sheet);
    add_member(zip, "xl/styles.xml", styles);
    archive_write_free(zip);
    copy(&first, &second);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("a[$-409]d mmm yy\\ h:mm:ss.0 AM/PM;@\0"
                         "<s><numFmts><numFmt numFmtId='164' formatCode='000-00'/></numFmts><cellXfs><xf "
                         "numFmtId='164'/></cellXfs></s>\0"
                         "<w><row><c r='A1' s='0'><v>7</v></c><c/></row></w>"));
    add_seed(seeds, SPAN("b\"FI-\"00000\0<s/>\0<d><table:table-cell "
                         "office:value-type='float'><text:p>007</text:p></table:table-cell></d>"));
}

const Target workbook_target = {.name = "workbook", .run = run, .add_seeds = add_seeds};
