/* Writes an Avro file. Avro's own library drops the ids that Iceberg keeps in a schema. */
#pragma once
#include "base/json.h"
#include "base/varint.h"

/* Avro writes an int, the branch of a union and the count of an array in the same way. A count of 0 ends an array. */
static inline void wp_avro_add_long(WpBytes *out, int64_t value)
{
    wp_varint_add(out, wp_zigzag_encode(value));
}

/* Avro writes a string in the same way. */
static inline void wp_avro_add_bytes(WpBytes *out, WpSpan bytes)
{
    wp_avro_add_long(out, (int64_t)bytes.size);
    wp_bytes_add(out, bytes.data, bytes.size);
}

/* The whole file, for so many records. `metadata` has the schema as "avro.schema". Its values are texts, or are written
 * as JSON. The same arguments give the same bytes. */
GBytes *wp_avro_file(json_t *metadata, size_t count, WpSpan records);
