#include "export/hive_formats.h"

#define HADOOP_CODEC(name) "org.apache.hadoop.io.compress." name
#define HADOOP_CODEC_SETTING "mapreduce.output.fileoutputformat.compress.codec"

static const WpHiveCodec orc[] = {{"none", "NONE"}, {"deflate", "ZLIB"}, {"snappy", "SNAPPY"},
                                  {"zstd", "ZSTD"}, {"lzo", "LZO"},      {0}};
static const WpHiveCodec parquet[] = {
    {"none", "UNCOMPRESSED"}, {"gzip", "GZIP"}, {"snappy", "SNAPPY"}, {"zstd", "ZSTD"}, {0}};
static const WpHiveCodec avro[] = {{"none", "null"},     {"deflate", "deflate"}, {"bzip2", "bzip2"},
                                   {"snappy", "snappy"}, {"zstd", "zstandard"},  {0}};
/* Hadoop's zstd needs a native library, and its LZO has been seen to read back as NULLs with no error. */
static const WpHiveCodec text[] = {{"none", HADOOP_CODEC("DefaultCodec")},  {"deflate", HADOOP_CODEC("DefaultCodec")},
                                   {"gzip", HADOOP_CODEC("GzipCodec")},     {"bzip2", HADOOP_CODEC("BZip2Codec")},
                                   {"snappy", HADOOP_CODEC("SnappyCodec")}, {0}};
/* Here gzip needs the native library too. */
static const WpHiveCodec sequencefile[] = {{"none", HADOOP_CODEC("DefaultCodec")},
                                           {"deflate", HADOOP_CODEC("DefaultCodec")},
                                           {"bzip2", HADOOP_CODEC("BZip2Codec")},
                                           {"snappy", HADOOP_CODEC("SnappyCodec")},
                                           {0}};

static const WpHiveFormat formats[] = {
    {"orc", "STORED AS ORC", "orc.compress", NULL, orc},
    {"parquet", "STORED AS PARQUET", "parquet.compression", NULL, parquet},
    {"avro", "STORED AS AVRO", NULL, "avro.output.codec", avro},
    {"sequencefile", WP_HIVE_ESCAPED_TEXT " STORED AS SEQUENCEFILE", NULL, HADOOP_CODEC_SETTING, sequencefile},
    {"text", WP_HIVE_ESCAPED_TEXT " STORED AS TEXTFILE", NULL, HADOOP_CODEC_SETTING, text},
};

bool wp_hive_format_find(const char *format_name, const char *codec_name, const WpHiveFormat **format,
                         const WpHiveCodec **codec, GError **error)
{
    for (*format = formats; format_name && !g_str_equal((*format)->name, format_name);)
        if (++*format == formats + G_N_ELEMENTS(formats))
            return wp_fail(error, WP_ERROR_INVALID,
                           "format: give orc, parquet, avro, sequencefile or text, not \"%.40s\"", format_name);
    g_autoptr(GString) names = g_string_new(NULL);
    for (*codec = (*format)->codecs; (*codec)->name; ++*codec) {
        if (!codec_name || g_str_equal((*codec)->name, codec_name)) return true;
        g_string_append_printf(names, names->len ? ", %s" : "%s", (*codec)->name);
    }
    return wp_fail(error, WP_ERROR_INVALID,
                   "codec: Hive does not write and read back %s with \"%.40s\": give one of %s", (*format)->name,
                   codec_name, names->str);
}
