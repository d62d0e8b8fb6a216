/* What AWS's usual variables and files say. No metadata address is ever asked. Any thread may call. */
#pragma once
#include "base/error.h"

/* An access key. Its members are NULL if there is none, and requests then go unsigned. It starts as {0}. */
typedef struct {
    char *id, *secret, *token;
    bool is_from_file; /* another program may renew it */
} WpAwsKey;

/* The files are read for each request, so a renewed key is used at once. */
WP_MUST_USE bool wp_aws_key_read(WpAwsKey *key, GError **error);
void wp_aws_key_clear(WpAwsKey *key);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpAwsKey, wp_aws_key_clear)

char *wp_aws_region(void);
/* NULL for AWS itself. */
char *wp_aws_endpoint(void);
