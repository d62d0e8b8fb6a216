#include "codec/workbook/workbook.h"
#include "base/number.h"
#include "codec/unpack.h"
#include "codec/workbook/number_format.h"
#include <archive.h>
#include <archive_entry.h>
#include <expat.h>

enum { FORMATS_MAX = 1 << 16, PENDING_MAX = 16 << 20, DEPTH_MAX = 64 };

/* The state of copying one workbook. */
typedef struct {
    const WpDeadline *deadline;
    struct archive *zip;
    GHashTable *codes;  /* of the number formats, by id */
    WpU32Vector styles; /* the id of each style's format */
    bool from_1904, in_styles;
    bool is_copying; /* in the second pass, once the formats are known */

    /* The rest is for the member in hand. */
    XML_Parser parser;
    const char *fault;
    unsigned depth, cell_depth; /* the latter is 0 outside a number's cell */
    uint64_t bytes_since_element;
    WpBytes out;
    size_t cell_start; /* in `out` */
    const char *code;  /* the cell's format, or NULL in an ODS, which has the shown text itself */
    char *opening;     /* what the cell begins with as text */
    bool in_value;
    WpBytes value;
} Copy;

static void copy_clear(Copy *self)
{
    archive_write_free(self->zip);
    g_hash_table_unref(self->codes);
    wp_vector_clear(&self->styles);
    wp_bytes_clear(&self->out);
    wp_bytes_clear(&self->value);
    g_free(self->opening);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Copy, copy_clear)

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (g_str_equal(*attributes, name)) return attributes[1];
    return "";
}

static uint32_t number_in(const char **attributes, const char *name)
{
    return (uint32_t)g_ascii_strtoull(attribute(attributes, name), NULL, 10);
}

static const char *local_name(const char *name)
{
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static void stop(Copy *self, const char *fault)
{
    self->fault = fault;
    XML_StopParser(self->parser, false);
}

static void note_style(Copy *self, const char *name, const char **attributes)
{
    if (g_str_equal(name, "workbookPr"))
        self->from_1904 = *attribute(attributes, "date1904") && strchr("1t", *attribute(attributes, "date1904"));
    if (self->depth == 2) self->in_styles = g_str_equal(name, "cellXfs");
    if (g_str_equal(name, "xf") && self->in_styles && self->styles.count < FORMATS_MAX)
        wp_vector_push(&self->styles, number_in(attributes, "numFmtId"));
    if (!g_str_equal(name, "numFmt") || self->depth != 3 || g_hash_table_size(self->codes) == FORMATS_MAX) return;
    g_auto(WpBytes) trial = {0};
    const char *code = attribute(attributes, "formatCode");
    if (wp_number_format_apply(code, 1, false, &trial))
        g_hash_table_insert(self->codes, GUINT_TO_POINTER(number_in(attributes, "numFmtId")), g_strdup(code));
}

static void begin_cell(Copy *self, const char *name, const char **attributes)
{
    const uint32_t style = number_in(attributes, "s");
    const char *type = attribute(attributes, "t"), *place = attribute(attributes, "r");
    const bool is_number =
        g_str_equal(local_name(name), "c") && (!*type || g_str_equal(type, "n")) && style < self->styles.count;
    self->code = is_number ? g_hash_table_lookup(self->codes, GUINT_TO_POINTER(self->styles.items[style])) : NULL;
    if (!self->code &&
        !(g_str_equal(name, "table:table-cell") && g_str_equal(attribute(attributes, "office:value-type"), "float")))
        return;
    g_free(self->opening);
    if (self->code)
        self->opening = *place ? g_markup_printf_escaped("<c r=\"%s\" t=\"inlineStr\"><is><t>", place)
                               : g_strdup("<c t=\"inlineStr\"><is><t>");
    else
        self->opening = g_strdup_printf(
            "<table:table-cell table:number-columns-repeated=\"%u\" office:value-type=\"string\"><text:p>",
            MAX(number_in(attributes, "table:number-columns-repeated"), 1));
    self->cell_depth = self->depth;
    self->cell_start = self->out.size;
    self->value.size = 0;
}

static bool is_padded_code(const char *text)
{
    return text[0] == '0' && g_ascii_isdigit(text[1]) && !text[strspn(text, "0123456789 -")];
}

/* The cell is in `out` as it was written, and is replaced there if the sheet shows something else. */
static void end_cell(Copy *self)
{
    g_auto(WpBytes) formatted = {0};
    double number;
    self->cell_depth = 0;
    if (self->code ? !wp_number_parse(wp_bytes_span(&self->value), &number) ||
                         !wp_number_format_apply(self->code, number, self->from_1904, &formatted)
                   : !is_padded_code(wp_bytes_text(&self->value)))
        return;
    g_autofree char *shown = g_markup_escape_text(wp_bytes_text(self->code ? &formatted : &self->value), -1);
    self->out.size = self->cell_start;
    wp_bytes_printf(&self->out, "%s%s%s", self->opening, shown,
                    self->code ? "</t></is></c>" : "</text:p></table:table-cell>");
}

static void on_start(void *context, const char *name, const char **attributes)
{
    Copy *self = context;
    self->bytes_since_element = 0;
    if (++self->depth > DEPTH_MAX) stop(self, "its elements are nested over 64 deep");
    if (!self->is_copying) note_style(self, local_name(name), attributes);
    if (self->is_copying && !self->cell_depth) begin_cell(self, name, attributes);
    self->in_value = false;
    XML_DefaultCurrent(self->parser);
    self->in_value = self->cell_depth && self->depth == self->cell_depth + 1 &&
                     (g_str_equal(local_name(name), "v") || g_str_equal(name, "text:p"));
}

static void on_end(void *context, const char *name G_GNUC_UNUSED)
{
    Copy *self = context;
    self->in_value = false;
    XML_DefaultCurrent(self->parser);
    if (self->depth-- == self->cell_depth) end_cell(self);
}

static void on_text(void *context, const char *text, int size)
{
    Copy *self = context;
    wp_bytes_add(&self->out, text, size);
    if (self->in_value) wp_bytes_add(&self->value, text, size);
}

/* The copy is UTF-8 whatever the original was, so the declaration is dropped. */
static void on_declaration(void *context G_GNUC_UNUSED, const char *version G_GNUC_UNUSED,
                           const char *encoding G_GNUC_UNUSED, int standalone G_GNUC_UNUSED)
{
}

static void on_doctype(void *context, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    stop(context, "it has a DOCTYPE");
}

static bool check_written(const Copy *self, bool written, GError **error)
{
    return written || wp_fail(error, WP_ERROR_IO, "cannot copy the workbook: %s", archive_error_string(self->zip));
}

static bool take_piece(Copy *self, WpSpan piece, const char *name, GError **error)
{
    if (!self->parser) {
        wp_bytes_add(&self->out, piece.data, piece.size);
    } else if (XML_Parse(self->parser, piece.data, (int)piece.size, !piece.size) != XML_STATUS_OK) {
        return wp_fail(error, WP_ERROR_INVALID, "the workbook's %.80s is damaged (%s): save the file again", name,
                       self->fault ? self->fault : XML_ErrorString(XML_GetErrorCode(self->parser)));
    }
    self->bytes_since_element += self->parser ? piece.size : 0;
    if (MAX(self->bytes_since_element, self->out.size) > PENDING_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "a cell of the workbook is over the limit of 16 MiB");

    const size_t ready = self->cell_depth ? self->cell_start : self->out.size;
    if (!ready) return true;
    const bool written = !self->is_copying || archive_write_data(self->zip, self->out.data, ready) >= 0;
    memmove(self->out.data, self->out.data + ready, self->out.size -= ready);
    self->cell_start = 0;
    return check_written(self, written, error);
}

static bool take_member(Copy *self, WpUnpacker *unpacker, const char *name, bool parses, GError **error)
{
    self->parser = parses ? XML_ParserCreate(NULL) : NULL;
    self->depth = self->cell_depth = self->bytes_since_element = 0;
    if (parses) {
        XML_SetUserData(self->parser, self);
        XML_SetElementHandler(self->parser, on_start, on_end);
        XML_SetDefaultHandler(self->parser, on_text);
        XML_SetXmlDeclHandler(self->parser, on_declaration);
        XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
    }
    bool taken = true;
    for (WpSpan piece = {"", 1}; taken && piece.size;)
        taken = wp_deadline_check(self->deadline, error) && wp_unpacker_read(unpacker, &piece, error) &&
                take_piece(self, piece, name, error);
    g_clear_pointer(&self->parser, XML_ParserFree);
    return taken;
}

static bool begin_member(const Copy *self, const char *name, GError **error)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0600);
    const bool written = archive_write_header(self->zip, entry) >= ARCHIVE_WARN;
    archive_entry_free(entry);
    return check_written(self, written, error);
}

/* The formats may come after the sheets, so the first pass reads only those, and the second copies. */
static bool run_pass(Copy *self, const WpSource *source, GError **error)
{
    g_autoptr(WpUnpacker) unpacker = wp_unpacker_new(source, error);
    for (const char *name; unpacker && wp_unpacker_next(unpacker, &name, error);) {
        if (!name) return true;
        const bool has_formats = g_str_equal(name, "xl/styles.xml") || g_str_equal(name, "xl/workbook.xml"),
                   is_sheet = g_str_equal(name, "content.xml") ||
                              (g_hash_table_size(self->codes) && g_str_has_prefix(name, "xl/worksheets/") &&
                               g_str_has_suffix(name, ".xml"));
        if (!self->is_copying && has_formats && !take_member(self, unpacker, name, true, error)) return false;
        if (self->is_copying &&
            (!begin_member(self, name, error) || !take_member(self, unpacker, name, is_sheet, error)))
            return false;
    }
    return false;
}

bool wp_workbook_copy_as_shown(const WpSource *source, WpFd out, const WpDeadline *deadline, GError **error)
{
    g_auto(Copy) self = {
        .deadline = deadline, .zip = archive_write_new(), .codes = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (!run_pass(&self, source, error)) return false;
    self.is_copying = true;
    archive_write_set_format_zip(self.zip);
    archive_write_set_options(self.zip, "zip:compression-level=1");
    archive_write_set_bytes_in_last_block(self.zip, 1);
    return check_written(&self, archive_write_open_fd(self.zip, out) == ARCHIVE_OK, error) &&
           run_pass(&self, source, error) && check_written(&self, archive_write_close(self.zip) == ARCHIVE_OK, error);
}
