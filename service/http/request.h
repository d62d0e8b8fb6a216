/* One request, as a route's handler sees it. */
#pragma once
#include "base/quota.h"
#include "catalog/engine.h"
#include "catalog/health.h"
#include "catalog/region_sets.h"
#include "jobs/editor.h"
#include "jobs/feed/feeds.h"
#include "jobs/queue.h"
#include "jobs/uploads.h"
#include "model/parameters.h"
#include <microhttpd.h>

enum { WP_PARAMETERS_MAX = 64, WP_CAPTURES_MAX = 4, WP_PATH_MAX = 512 };

/* The room for a request's line and headers. Each header and parameter takes a record beside its text. */
enum { WP_HEADERS_MAX = 30 << 10, WP_HEADER_RECORD_SIZE = 64 };

#define WP_TOKEN_PARAMETER "access_token"

#define WP_TYPE_JSON "application/json"
#define WP_TYPE_GEOJSON "application/geo+json"
#define WP_TYPE_OPENAPI "application/vnd.oai.openapi+json;version=3.0"
#define WP_TYPE_PARQUET "application/vnd.apache.parquet"
#define WP_TYPE_MVT "application/vnd.mapbox-vector-tile"
#define WP_TYPE_PNG "image/png"
#define WP_TYPE_CSV "text/csv; charset=utf-8"

typedef struct WpMetrics WpMetrics;
typedef struct WpRequest WpRequest;
typedef struct WpLargeReply WpLargeReply;

/* What all of a server's requests share. */
typedef struct {
    WpQuota reply_memory, reply_disk; /* in bytes */
    WpQuota files;                    /* uploads, and replies on disk */
} WpHttpQuotas;

/* One line of --read-token-file. */
typedef struct {
    char *token;
    GStrv names; /* what it may read, or NULL for everything */
} WpReadToken;

/* The services and the settings that the routes use. A setting is NULL where its flag was not given. */
typedef struct {
    const WpStorage *storage;
    const WpExportTargets *export_targets;
    WpCatalog *catalog;
    const WpImporter *importer;
    WpJobQueue *jobs;
    WpUploads *uploads;
    WpEditor *editor;
    WpFeeds *feeds;
    WpHealth *health;
    WpRegionSets *region_sets;
    WpMetrics *metrics;
    WpEngine *engine; /* for a query that names none */
    WpEngine *hive_engine;
    const char *work_root; /* for uploads and large replies */
    unsigned threads;
    uint64_t memory;   /* for reading a file of regions */
    double deadline_s; /* for a request */
    char *token, *import_root, *tile_url;
    WP_VECTOR(WpReadToken) read_tokens;
    char *public_url, *public_origin; /* with no slash at the end */
    GStrv cors_origins;
    bool private_reads, hive_sql, access_log;
    unsigned stall_s;     /* how long a body may be silent */
    atomic_bool starting; /* the file of `serve FILE` is not published yet */
} WpApi;

/* Who may use a route. */
typedef enum {
    WP_ACCESS_OPEN,    /* holds no data */
    WP_ACCESS_READ,    /* reads what the request's `rights` allow */
    WP_ACCESS_TRUSTED, /* needs the full token, but changes nothing */
    WP_ACCESS_WRITE,   /* needs the full token, and is never for another origin's page */
} WpAccess;

/* Separate pools of workers, so that one kind of slowness cannot starve another. */
typedef enum {
    WP_POOL_COMPUTE,   /* queries of the local index */
    WP_POOL_WAIT,      /* requests that wait for the store or the journal */
    WP_POOL_LONG_WAIT, /* edits and GET /jobs/ID?wait=, which may wait for a whole import */
    WP_POOL_HIVE,      /* queries that Hive answers */
    WP_POOL_BULK,      /* SQL, downloads, and files of points or regions */
    WP_POOL_BEGIN,     /* a route's `begin` */
    WP_POOL_STREAM,    /* the next piece of a streamed reply */
    WP_POOL_END
} WpWorkerPool;

/* The query parameters that a route takes. */
typedef struct {
    const char *names; /* separated by spaces; NULL if the route ignores its query string */
    /* What it takes beside those. The APIs of Photon, Nominatim and Iceberg have WP_OTHERS_IGNORED, since their clients
     * send parameters that Waypost lacks. Such a route also lets any parameter be repeated. */
    enum { WP_OTHERS_REFUSED, WP_AND_FILTERS, WP_AND_IMPORT_OPTIONS, WP_OTHERS_IGNORED } others;
    bool has_own_formats; /* its handler checks `f` */
} WpRouteParameters;

/* One row of the table of routes. */
typedef struct {
    const char *methods; /* separated by spaces; GET includes HEAD */
    const char *path;    /* {} stands for one segment */
    WpRouteParameters parameters;
    WpAccess access;
    /* First called on a server thread under a non-blocking deadline. After WP_ERROR_SLOW it is called again on a
     * worker. */
    bool (*handle)(WpRequest *request, GError **error);
    WpWorkerPool pool_kind;
    /* If set, called in the same way before the body is read, to refuse it or to give the request a `spool`. */
    bool (*begin)(WpRequest *request, GError **error);
    size_t body_max;
    bool takes_slashes; /* its last capture is the rest of the path */
} WpRoute;

struct WpRequest {
    const WpApi *api;
    WpHttpQuotas *quotas;
    struct MHD_Connection *connection;
    const char *method, *path, *protocol;
    const WpRoute *route;
    const char *captures[WP_CAPTURES_MAX];
    WpParameter parameters[WP_PARAMETERS_MAX];
    size_t parameter_count;
    WpDeadline deadline;
    WpWorkerPool pool_kind;
    bool has_token, wants_csv;
    WpReadRights rights;
    const char *url_token; /* the read token that came as a parameter, or NULL */

    /* The body: in the spool's upload file if there is one, else in memory. */
    WpWorkFolder *spool;
    WpFd spool_file;
    WpBytes body;
    uint64_t body_size;

    unsigned status;
    unsigned error_position; /* in a parameter's text, if an error has one */
    const char *content_type;
    WpBytes reply;
    WpLargeReply *large_reply;               /* NULL while `reply` is all of it */
    bool (*await_piece)(WpRequest *request); /* suspends the connection and gets a worker; false if it does neither */
    bool gzipped;
    uint64_t memory_held, files_held; /* its shares of the quotas */
    GPtrArray *reply_headers;         /* names and values in turn */
    char segments[WP_PATH_MAX];
};

/* Reads the query string, refusing names that the route lacks and repeats of any that is not repeatable. */
WP_MUST_USE bool wp_request_read_parameters(WpRequest *request, GError **error);

/* These two give NULL for one that is absent. */
const char *wp_request_parameter(const WpRequest *request, const char *name);
const char *wp_request_header(const WpRequest *request, const char *name);

/* Appends the service's own address, with no slash at the end. */
void wp_request_add_base_url(const WpRequest *request, WpBytes *out);

int wp_request_socket(const WpRequest *request);

/* What the request leaves of WP_HEADERS_MAX for a long header in its reply. Negative if it is over that itself. */
int64_t wp_request_header_room(const WpRequest *request);

/* Refuses a request whose length is ambiguous, or whose headers are over WP_HEADERS_MAX. Gives the length that it
 * declares for its body, or 0. */
WP_MUST_USE bool wp_request_check_headers(const WpRequest *request, uint64_t *declared_size, GError **error);

/* Takes the request's share of the quota of files. */
WP_MUST_USE bool wp_request_hold_file(WpRequest *request, GError **error);
/* Sends the body to disk. For a route's `begin`. */
WP_MUST_USE bool wp_request_spool(WpRequest *request, GError **error);
/* Opens the body that was sent to disk. */
WP_MUST_USE bool wp_request_open_body(const WpRequest *request, WpSource *body, GError **error);

/* Fails if the request has neither `lat` nor `lon`. The message shows the URL in `example`. */
WP_MUST_USE bool wp_request_require_point(const WpRequest *request, const char *example, GError **error);

/* Sets an import option from each parameter but the one named `except`, which may be NULL. */
WP_MUST_USE bool wp_request_read_import_options(const WpRequest *request, const char *except, WpImportOptions *options,
                                                GError **error);

/* Ends the URL of a link with the read token, if this request's URL has one. */
void wp_request_add_url_token(const WpRequest *request, WpBytes *url);
/* Appends this request's own URL, with one more parameter unless that is NULL, and without the one named. */
void wp_request_add_url(const WpRequest *request, const WpParameter *added, const char *left_out, WpBytes *out);
