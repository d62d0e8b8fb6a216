/* Answers each row of an uploaded file. A block of rows is asked about on all cores, and then written in order. */
#pragma once
#include "http/travel.h"
#include "ingest/points.h"
#include "search/request.h"

/* What one row was answered with. Which members count depends on the route. */
typedef struct {
    WpHits hits;
    uint64_t count;
    WpSearchAnswer search;
    WpFound found;     /* it has no batch if there is none */
    WpArrival arrival; /* the travel to `found`, if the request asks for it */
    char *fault;       /* why there is no answer, or NULL */
} WpRowAnswer;

/* What all rows are asked. */
typedef struct {
    WpQueryRequest asked;
    WpSearch search; /* with no text */
    unsigned min_confidence;
    WpTrip trip; /* a finished trip from lat and lon, for the time to each address */
} WpBatchQuestion;

/* One line or feature of the reply. */
typedef struct {
    const WpBatchQuestion *question;
    const WpBatchPoint *point;
    const WpRowAnswer *answer;
    size_t rank; /* among the row's hits */
} WpBatchLine;

/* What one route does with a row. */
typedef struct {
    const char *prefix;  /* goes before an answer's column if the file has one of that name */
    const char *members; /* the properties that it adds in GeoJSON; NULL if the file's own columns are left out there */
    bool needs_addresses;
    bool (*ask)(const WpBatchQuestion *question, const WpBatchPoint *point, WpRowAnswer *answer, GError **error);
    GStrv (*list_columns)(const WpBatchQuestion *question);
    /* It may leave out any number of cells at the end. */
    void (*add_cells)(const WpBatchLine *line, WpResultWriter *row);
    void (*add_feature)(const WpBatchLine *line, WpBytes *out);
} WpBatchRoute;

WP_MUST_USE bool wp_reply_batch(WpRequest *request, const WpBatchRoute *route, GError **error);
