/* The formats and codecs that Hive writes and reads back right, and how it is told to use them. */
#pragma once
#include "base/error.h"

/* A compression codec, by the name that users give and by Hive's. */
typedef struct {
    const char *name, *in_hive;
} WpHiveCodec;

/* A file format for an exported table. */
typedef struct {
    const char *name;
    const char *stored_as; /* the clause of CREATE TABLE */
    /* The codec goes into one of these two. */
    const char *codec_property, *codec_setting;
    const WpHiveCodec *codecs; /* "none" first, and a NULL name last */
} WpHiveFormat;

/* Delimited text that keeps any character: the form in which rows reach Hive. */
#define WP_HIVE_ESCAPED_TEXT                                                                                           \
    "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('escape.delim' = "    \
    "'\\\\', 'serialization.escape.crlf' = 'true')"

/* NULL names are the defaults. */
WP_MUST_USE bool wp_hive_format_find(const char *format_name, const char *codec_name, const WpHiveFormat **format,
                                     const WpHiveCodec **codec, GError **error);
