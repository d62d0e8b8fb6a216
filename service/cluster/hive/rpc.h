/* One TCLIService call to HiveServer2, as Thrift over HTTP. */
#pragma once
#include "codec/thrift/binary.h"

#include "net/http_client.h"

/* One HiveServer2, and how to log in to it. All but the address and the cookies is borrowed. */
typedef struct {
    WpServerUrl address;
    WpCookieJar *cookies;
    WpHttpClient *http;
    const WpCredentials *credentials;
    const char *kerberos_service; /* or NULL */
} WpHiveServer;

/* One Thrift request and its reply. It starts as {0}. */
typedef struct {
    const char *method;
    WpBytes request;
    WpHttpReply reply;
    WpThrift decoded;
    const WpThrift *response; /* set by a successful send */
} WpHiveCall;

/* Returns where the request's fields go. */
WpBytes *wp_hive_call_begin(WpHiveCall *call, const char *method);

/* Fails as wp_hive_refusal does if the response's status is an error. */
WP_MUST_USE bool wp_hive_call_send(WpHiveCall *call, const WpHiveServer *server, const WpDeadline *deadline,
                                   GError **error);

void wp_hive_call_clear(WpHiveCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpHiveCall, wp_hive_call_clear)

/* Always false. WP_ERROR_GONE for a session that the server does not know, WP_ERROR_NOT_FOUND for a missing table,
 * WP_ERROR_INVALID for another fault in the statement, and otherwise WP_ERROR_BACKEND. */
bool wp_hive_refusal(const WpHiveServer *server, WpSpan sql_state, WpSpan message, GError **error);
