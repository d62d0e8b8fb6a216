/* HTTP requests through libcurl, on connections that are kept. Any thread may call. It follows no redirect. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"
#include "net/credentials.h"
#include "net/server_url.h"

typedef struct WpHttpClient WpHttpClient;

/* The cookies of one session, for one thread at a time. */
typedef struct WpCookieJar WpCookieJar;

WpCookieJar *wp_cookie_jar_new(void);
void wp_cookie_jar_free(WpCookieJar *jar);

/* One request to send. */
typedef struct {
    const char *method, *url;
    const char *user, *password; /* Basic authentication, if `password` is set */
    const char *content_type;    /* if set, `body` is sent */
    WpSpan body;
    size_t reply_max;
    int silence_s;                /* gives up after so long without a byte; 0 leaves that to the deadline */
    const char *kerberos_service; /* if set, such as "HTTP", it logs in by SPNEGO instead */
    const char *aws_scope;        /* if set, libcurl signs the request for it with the user and the password instead */
    const char *const *headers;   /* more of them, up to a NULL; or NULL */
    bool wants_headers;
    WpCookieJar *cookies;        /* or NULL. Once it has any, the login is sent only if the server asks for it. */
    const char *unwanted_cookie; /* the name of one that is not kept, or NULL */
    bool once;                   /* the server must not get it twice */
} WpHttpCall;

/* The answer to a WpHttpCall. It starts as {0}. */
typedef struct {
    long status;
    WpBytes body;
    json_t *headers; /* by their names in lower case, if the call wants them */
    char *location;
    char *kerberos_fault; /* why no ticket was sent, or NULL */
    bool wants_kerberos;
} WpHttpReply;

/* It borrows the credentials. */
WpHttpClient *wp_http_client_new(const WpCredentials *credentials);
void wp_http_client_free(WpHttpClient *client);

/* Any status is success. An error begins with the host and port, and never has the rest of the URL, which may hold a
 * token: WP_ERROR_UNAVAILABLE when trying again may help, and WP_ERROR_BACKEND when it will not. */
WP_MUST_USE bool wp_http_call(WpHttpClient *client, const WpHttpCall *call, WpHttpReply *reply,
                              const WpDeadline *deadline, GError **error);

/* Only connects, and with `tls` shakes hands. It fails as a call does. */
WP_MUST_USE bool wp_http_check_connection(WpHttpClient *client, const WpServerUrl *address, bool tls,
                                          const WpDeadline *deadline, GError **error);

#define WP_PASSWORD_REFUSED "refused the login"

/* It always fails, saying why a call with Kerberos or a password got 401 or 403, and the cure. */
bool wp_http_login_refusal(const WpHttpCall *call, const WpHttpReply *reply, GError **error);

void wp_http_reply_clear(WpHttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpHttpReply, wp_http_reply_clear)

/* host:port */
char *wp_url_authority(const char *url);
