/* How this process proves itself to a secured cluster, and whom it trusts. Any thread may call. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

/* The means of logging in that the flags name. The paths are borrowed, and NULL where a flag was not given. */
typedef struct {
    const char *ca_file, *delegation_file;
    bool kerberos;
} WpCredentials;

/* Checks the files. Call it before any thread starts, since it may set variables for Kerberos and libpq. */
WP_MUST_USE bool wp_credentials_prepare(const WpCredentials *credentials, GError **error);

/* Sets *token to the delegation token for "hdfs" or "hive", as the file has it now, or to NULL if there is no file. */
WP_MUST_USE bool wp_credentials_token(const WpCredentials *credentials, const char *server, char **token,
                                      GError **error);

/* The first line of another server's message, shortened, and without what looks like a token: Hive echoes them. */
char *wp_remote_message(WpSpan message);

#define WP_TOKEN_CURE "it has expired or was cancelled, so write a new file with `waypost token`"
