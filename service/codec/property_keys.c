#include "codec/property_keys.h"

/* Only a file whose features all have names of their own gets this far, and it gains nothing by remembering them. */
enum { REMEMBERED_BYTES_MAX = 1 << 20 };

void wp_property_keys_clear(WpPropertyKeys *self)
{
    wp_dictionary_builder_clear(&self->spellings);
    wp_dictionary_builder_clear(&self->keys);
    wp_vector_clear(&self->key_of_spelling);
    wp_vector_clear(&self->uses);
    *self = (WpPropertyKeys){0};
}

static uint32_t intern_key(WpPropertyKeys *self, const char *text)
{
    const uint32_t key = wp_dictionary_intern(&self->keys, wp_span_of_text(text));
    if (key == self->uses.count) wp_vector_push(&self->uses, (WpKeyUse){.feature = UINT64_MAX, .copies = 1});
    return key;
}

static WpSpan text_of(WpPropertyKeys *self, uint32_t key)
{
    const WpDictionary keys = wp_dictionary_view(&self->keys);
    return wp_dictionary_get(&keys, key);
}

WpSpan wp_property_key(WpPropertyKeys *self, WpSpan text, uint64_t feature)
{
    if (feature != self->feature && self->spellings.text.size > REMEMBERED_BYTES_MAX) wp_property_keys_clear(self);
    self->feature = feature;

    const uint32_t spelling = wp_dictionary_intern(&self->spellings, text);
    if (spelling == self->key_of_spelling.count) {
        g_autofree char *valid = g_utf8_make_valid(text.data, (gssize)text.size), *lower = g_utf8_strdown(valid, -1);
        const uint32_t key = intern_key(self, *lower ? lower : "column");
        wp_vector_push(&self->key_of_spelling, key);
    }

    const uint32_t stem = self->key_of_spelling.items[spelling];
    uint32_t key = stem;
    while (self->uses.items[key].feature == feature && self->uses.items[key].spelling != spelling) {
        const WpSpan taken = text_of(self, stem);
        g_autofree char *numbered =
            g_strdup_printf("%.*s_%u", (int)taken.size, taken.data, ++self->uses.items[stem].copies);
        key = self->key_of_spelling.items[spelling] = intern_key(self, numbered);
    }
    self->uses.items[key].feature = feature;
    self->uses.items[key].spelling = spelling;
    return text_of(self, key);
}
