#include "codec/yaml_json.h"
#include <yaml.h>

static json_t *convert(yaml_document_t *document, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE) {
        const char *text = (const char *)node->data.scalar.value;
        /* Unquoted numbers, true and false are spelt as in JSON. */
        json_t *value =
            node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        return value ? value : json_string(text);
    }
    if (node->type == YAML_SEQUENCE_NODE) {
        json_t *list = json_array();
        for (const yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
             item++)
            json_array_append_new(list, convert(document, yaml_document_get_node(document, *item)));
        return list;
    }
    json_t *object = json_object();
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++)
        json_object_set_new(object, (const char *)yaml_document_get_node(document, pair->key)->data.scalar.value,
                            convert(document, yaml_document_get_node(document, pair->value)));
    return object;
}

json_t *wp_yaml_to_json(const char *text)
{
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (!yaml_parser_load(&parser, &document)) g_error("built-in YAML: %s", parser.problem);
    json_t *json = convert(&document, yaml_document_get_root_node(&document));
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    return json;
}
