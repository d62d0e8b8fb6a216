#include "codec/flat_xml.h"
#include <expat.h>

typedef struct {
    XML_Parser parser;
    json_t *root, *child;
    WpBytes text;
    unsigned depth;
} Reader;

static void begin(void *context, const char *name, const char **attributes G_GNUC_UNUSED)
{
    Reader *self = context;
    if (!self->depth++) json_object_set_new(self->root, "", json_string(name));
    self->text.size = 0;
}

static void add_text(void *context, const char *text, int size)
{
    wp_bytes_add(&((Reader *)context)->text, text, size);
}

static void end(void *context, const char *name)
{
    Reader *self = context;
    if (self->depth == 3) {
        if (!self->child) self->child = json_object();
        json_object_set_new(self->child, name, json_string(wp_bytes_text(&self->text)));
    }
    if (self->depth-- != 2) return;
    if (!json_object_get(self->root, name)) json_object_set_new(self->root, name, json_array());
    json_array_append_new(json_object_get(self->root, name),
                          self->child ? g_steal_pointer(&self->child) : json_string(wp_bytes_text(&self->text)));
}

/* Only a document type can make a small reply grow. */
static void refuse_type(void *context, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                        const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    XML_StopParser(((Reader *)context)->parser, false);
}

json_t *wp_flat_xml_parse(WpSpan text)
{
    Reader reader = {.parser = XML_ParserCreate("UTF-8"), .root = json_object()};
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, begin, end);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, refuse_type);
    if (XML_Parse(reader.parser, text.data, (int)text.size, true) != XML_STATUS_OK)
        g_clear_pointer(&reader.root, json_decref);
    XML_ParserFree(reader.parser);
    json_decref(reader.child);
    wp_bytes_clear(&reader.text);
    return reader.root;
}
