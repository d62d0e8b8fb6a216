/* The field numbers are those of Hive's TCLIService.thrift. */
#include "cluster/hive/session.h"

enum {
    PROTOCOL_V10 = 9,
    FETCH_NEXT = 0,
    FETCH_ROWS = 10000,
    INFO_SYSTEM_NAME = 17,
    POLL_PAUSE_MS = 5,
    POLL_PAUSE_MAX_MS = 100,
    HANDLE_PART_MAX = 64
};
enum { INITIALIZED, RUNNING, FINISHED, PENDING = 7 };
#define CLEAN_UP_S 0.5

/* The fields of the handles, and then those of each request and its response. */
enum { HANDLE_IDENTIFIER = 1, HANDLE_TYPE = 2, HANDLE_HAS_ROWS = 3, IDENTIFIER_GUID = 1, IDENTIFIER_SECRET = 2 };
enum { OPEN_PROTOCOL = 1, OPEN_HANDLE = 3 };
enum { INFO_TYPE = 2, INFO_VALUE = 2, INFO_VALUE_TEXT = 1 };
enum { TOKEN_OWNER = 2, TOKEN_RENEWER = 3, TOKEN_VALUE = 2 };
enum { EXECUTE_SQL = 2, EXECUTE_SETTINGS = 3, EXECUTE_ASYNC = 4, EXECUTE_HANDLE = 2 };
enum { STATUS_STATE = 2, STATUS_SQL_STATE = 3, STATUS_MESSAGE = 5, STATUS_HAS_ROWS = 9 };
enum { METADATA_SCHEMA = 2, SCHEMA_COLUMNS = 1, COLUMN_NAME = 1 };
enum { FETCH_ORIENTATION = 2, FETCH_MAX_ROWS = 3, FETCH_RESULTS = 3 };

typedef struct {
    char guid[HANDLE_PART_MAX], secret[HANDLE_PART_MAX];
    size_t guid_size, secret_size;
} Identifier;

typedef struct {
    Identifier identifier;
    int32_t type;
    bool has_rows;
} Operation;

struct WpHiveSession {
    WpHiveServer server;
    const WpHiveDialect *dialect;
    Identifier identifier;
    char *database;
};

/* Always false. It is for a reply that reports success, but cannot be used. */
static bool refuse_reply(const WpHiveServer *server, const char *reason, GError **error)
{
    return wp_hive_refusal(server, (WpSpan){0}, wp_span_of_text(reason), error);
}

static bool read_identifier(const WpHiveServer *server, const WpThrift *handle, Identifier *identifier, GError **error)
{
    const WpSpan guid = wp_thrift_bytes(wp_thrift_field(handle, HANDLE_IDENTIFIER), IDENTIFIER_GUID),
                 secret = wp_thrift_bytes(wp_thrift_field(handle, HANDLE_IDENTIFIER), IDENTIFIER_SECRET);
    if (!guid.size || guid.size > HANDLE_PART_MAX || secret.size > HANDLE_PART_MAX)
        return refuse_reply(server, "its reply has no handle", error);
    memcpy(identifier->guid, guid.data, identifier->guid_size = guid.size);
    memcpy(identifier->secret, secret.data, identifier->secret_size = secret.size);
    return true;
}

/* Begins a request whose first field is a session's handle, or an operation's. */
static WpBytes *begin(WpHiveCall *call, const char *method, const WpHiveSession *session, const Operation *operation)
{
    const Identifier *identifier = operation ? &operation->identifier : &session->identifier;
    WpBytes *out = wp_hive_call_begin(call, method);
    wp_binary_begin(out, 1);
    wp_binary_begin(out, HANDLE_IDENTIFIER);
    wp_binary_string(out, IDENTIFIER_GUID, (WpSpan){identifier->guid, identifier->guid_size});
    wp_binary_string(out, IDENTIFIER_SECRET, (WpSpan){identifier->secret, identifier->secret_size});
    wp_binary_end(out);
    if (operation) {
        wp_binary_i32(out, HANDLE_TYPE, operation->type);
        wp_binary_bool(out, HANDLE_HAS_ROWS, operation->has_rows);
    }
    wp_binary_end(out);
    return out;
}

/* For calls that only free something on the server, which would in the end free it anyway. */
static bool send_cleanup(const WpHiveSession *session, const char *method, const Operation *operation)
{
    g_auto(WpHiveCall) call = {0};
    begin(&call, method, session, operation);
    return wp_hive_call_send(&call, &session->server, &(WpDeadline){.at_us = wp_seconds_from_now(CLEAN_UP_S)}, NULL);
}

WpHiveSession *wp_hive_session_open(WpHiveServer *server, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpHiveSession) session = g_memdup2(&(WpHiveSession){.server = *server}, sizeof *session);
    server->address = (WpServerUrl){0};
    session->server.cookies = wp_cookie_jar_new();
    g_auto(WpHiveCall) call = {0};
    wp_binary_i32(wp_hive_call_begin(&call, "OpenSession"), OPEN_PROTOCOL, PROTOCOL_V10);
    if (!wp_hive_call_send(&call, &session->server, deadline, error) ||
        !read_identifier(&session->server, wp_thrift_field(call.response, OPEN_HANDLE), &session->identifier, error) ||
        !wp_hive_session_ping(session, deadline, error))
        return NULL;
    return g_steal_pointer(&session);
}

void wp_hive_session_close(WpHiveSession *session)
{
    if (session->identifier.guid_size) send_cleanup(session, "CloseSession", NULL);
    wp_server_url_clear(&session->server.address);
    wp_cookie_jar_free(session->server.cookies);
    g_free(session->database);
    g_free(session);
}

const char *wp_hive_session_authority(const WpHiveSession *session)
{
    return session->server.address.authority;
}

const WpHiveDialect *wp_hive_session_dialect(const WpHiveSession *session)
{
    return session->dialect;
}

bool wp_hive_session_ping(WpHiveSession *session, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    wp_binary_i32(begin(&call, "GetInfo", session, NULL), INFO_TYPE, INFO_SYSTEM_NAME);
    if (!wp_hive_call_send(&call, &session->server, deadline, error)) return false;
    session->dialect = wp_hive_dialect_of(wp_thrift_bytes(wp_thrift_field(call.response, INFO_VALUE), INFO_VALUE_TEXT));
    return true;
}

char *wp_hive_session_token(WpHiveSession *session, const char *owner, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    WpBytes *out = begin(&call, "GetDelegationToken", session, NULL);
    wp_binary_string(out, TOKEN_OWNER, wp_span_of_text(owner));
    wp_binary_string(out, TOKEN_RENEWER, wp_span_of_text("hive"));
    if (!wp_hive_call_send(&call, &session->server, deadline, error)) return NULL;
    const WpSpan token = wp_thrift_bytes(call.response, TOKEN_VALUE);
    if (token.size) return g_utf8_make_valid(token.data, (gssize)token.size);
    refuse_reply(&session->server, "it gives no delegation tokens", error);
    return NULL;
}

static bool execute(const WpHiveSession *session, const WpHiveStatement *statement, Operation *operation,
                    const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    WpBytes *out = begin(&call, "ExecuteStatement", session, NULL);
    wp_binary_string(out, EXECUTE_SQL, wp_span_of_text(statement->sql));
    if (statement->settings) wp_binary_map(out, EXECUTE_SETTINGS, statement->settings);
    wp_binary_bool(out, EXECUTE_ASYNC, true); /* otherwise there would be no handle to cancel it by */
    if (!wp_hive_call_send(&call, &session->server, deadline, error)) return false;
    const WpThrift *handle = wp_thrift_field(call.response, EXECUTE_HANDLE);
    operation->type = (int32_t)wp_thrift_integer(handle, HANDLE_TYPE);
    operation->has_rows = wp_thrift_integer(handle, HANDLE_HAS_ROWS) > 0;
    return read_identifier(&session->server, handle, &operation->identifier, error);
}

static bool await_end(const WpHiveSession *session, Operation *operation, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    for (unsigned long pause_ms = POLL_PAUSE_MS;; g_usleep(1000 * MIN(pause_ms, POLL_PAUSE_MAX_MS)), pause_ms++) {
        /* Hive holds this call until the statement ends, or for a while. */
        begin(&call, "GetOperationStatus", session, operation);
        if (!wp_hive_call_send(&call, &session->server, deadline, error)) return false;
        const int64_t state = wp_thrift_integer(call.response, STATUS_STATE);
        if (state == INITIALIZED || state == RUNNING || state == PENDING) continue;
        operation->has_rows |= wp_thrift_integer(call.response, STATUS_HAS_ROWS) > 0;
        const WpSpan message = wp_thrift_bytes(call.response, STATUS_MESSAGE);
        return state == FINISHED ||
               wp_hive_refusal(&session->server, wp_thrift_bytes(call.response, STATUS_SQL_STATE),
                               message.size ? message : wp_span_of_text("the server stopped the statement"), error);
    }
}

static bool read_column_names(const WpHiveSession *session, const Operation *operation, GStrvBuilder *names,
                              const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    begin(&call, "GetResultSetMetadata", session, operation);
    if (!wp_hive_call_send(&call, &session->server, deadline, error)) return false;
    const WpThrift *columns = wp_thrift_field(wp_thrift_field(call.response, METADATA_SCHEMA), SCHEMA_COLUMNS);
    for (uint32_t i = 0; i < wp_thrift_count(columns); i++) {
        const WpSpan text = wp_thrift_bytes(wp_thrift_item(columns, i), COLUMN_NAME);
        g_autofree char *name = g_utf8_make_valid(text.data, (gssize)text.size);
        g_strv_builder_add(names, name);
    }
    return true;
}

/* Hive always says that there are no more rows, and caps a batch as it likes: only an empty one is the end. A fetch
 * moves a cursor, so it is never repeated. */
static bool fetch(const WpHiveSession *session, const Operation *operation, const WpHiveStatement *statement,
                  const WpDeadline *deadline, GError **error)
{
    g_auto(WpHiveCall) call = {0};
    for (WpHiveRows rows;;) {
        WpBytes *out = begin(&call, "FetchResults", session, operation);
        wp_binary_i32(out, FETCH_ORIENTATION, FETCH_NEXT);
        wp_binary_i64(out, FETCH_MAX_ROWS, FETCH_ROWS);
        if (!wp_hive_call_send(&call, &session->server, deadline, error)) return false;
        if (!wp_hive_rows_init(&rows, wp_thrift_field(call.response, FETCH_RESULTS)))
            return refuse_reply(&session->server,
                                "its rows are not in plain columns: turn off "
                                "hive.server2.thrift.resultset.serialize.in.tasks",
                                error);
        if (!rows.count) return true;
        if (!statement->take_rows(statement->context, &rows, error)) return false;
    }
}

static bool use_database(WpHiveSession *session, const char *database, const WpDeadline *deadline, GError **error)
{
    if (!database || g_strcmp0(database, session->database) == 0) return true;
    g_autofree char *sql = g_strdup_printf("USE `%s`", database);
    g_autoptr(GError) cause = NULL;
    if (!wp_hive_session_run(session, &(WpHiveStatement){.sql = sql}, &(bool){false}, deadline, &cause))
        return wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause); /* the first import makes it */
    g_free(session->database);
    session->database = g_strdup(database);
    return true;
}

bool wp_hive_session_run(WpHiveSession *session, const WpHiveStatement *statement, bool *started,
                         const WpDeadline *deadline, GError **error)
{
    Operation operation = {0};
    *started = use_database(session, statement->database, deadline, error) &&
               execute(session, statement, &operation, deadline, error);
    if (!*started) return false;
    const bool ended = await_end(session, &operation, deadline, error);
    const bool done = ended && (!operation.has_rows || !statement->take_rows ||
                                ((!statement->column_names ||
                                  read_column_names(session, &operation, statement->column_names, deadline, error)) &&
                                 fetch(session, &operation, statement, deadline, error)));
    if (!ended) send_cleanup(session, "CancelOperation", &operation);
    send_cleanup(session, "CloseOperation", &operation);
    return done;
}
