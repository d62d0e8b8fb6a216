/* Thrift's binary protocol: calls out, replies in. */
#pragma once
#include "codec/thrift/value.h"

/* Begins a call and its outermost struct. Every begun struct needs a wp_binary_end. */
void wp_binary_call(WpBytes *out, const char *method);
void wp_binary_begin(WpBytes *out, int field);
void wp_binary_end(WpBytes *out);

void wp_binary_bool(WpBytes *out, int field, bool value);
void wp_binary_i32(WpBytes *out, int field, int32_t value);
void wp_binary_i64(WpBytes *out, int field, int64_t value);
void wp_binary_string(WpBytes *out, int field, WpSpan value);

/* A map<string,string>, from keys and values in turn with NULL after them. */
void wp_binary_map(WpBytes *out, int field, const char *const *pairs);

/* The kinds of answer to a call. */
typedef enum { WP_BINARY_MALFORMED, WP_BINARY_REPLY = 2, WP_BINARY_EXCEPTION = 3 } WpBinaryMessage;

/* Reads the answer to `method` into `value`, which borrows the bytes and must be cleared in any case. */
WpBinaryMessage wp_binary_read(WpSpan bytes, const char *method, WpThrift *value);
