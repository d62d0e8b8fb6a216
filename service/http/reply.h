/* A request's reply. Handlers append to `request->reply`, or use these. */
#pragma once
#include "codec/result_writer.h"
#include "http/request.h"

void wp_reply_header(WpRequest *request, const char *name, const char *value);

/* It takes the JSON over. NULL passes a failure on: the result is false. */
bool wp_reply_json(WpRequest *request, json_t *json);

/* Begins CSV with these column names, separated by spaces. */
WpResultWriter wp_reply_csv(WpRequest *request, const char *columns);

/* A writer that spills to disk as wp_result_check finds it large. */
WpResultWriter wp_reply_result(WpRequest *request);

/* {"NAME": list}, or for f=csv these members of each item. An item that is a string is its own only column. */
bool wp_reply_list(WpRequest *request, const char *name, json_t *list, const char *columns);

/* Replaces the reply with a problem (RFC 9457). This is the one place that gives errors their status. */
void wp_reply_problem(WpRequest *request, const GError *error);

enum MHD_Result wp_reply_queue(WpRequest *request);

/* Sends a short reply as the connection's last, in mid-body, where libmicrohttpd queues none. */
void wp_reply_interrupt(WpRequest *request);

/* Sends the problem on a connection that has no request, and ends the connection. */
void wp_reply_hang_up(int socket, const GError *error);
