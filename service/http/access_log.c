#include "http/access_log.h"
#include <netdb.h>

void wp_access_log_write(const WpRequest *request, int64_t took_us)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char client[NI_MAXHOST] = "-";
    if (getpeername(wp_request_socket(request), (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, client, sizeof client, NULL, 0, NI_NUMERICHOST);
    /* A client that escapes its question mark has its query in the path. */
    g_autofree char *plain = g_strndup(request->path, MIN(strcspn(request->path, "?&"), WP_PATH_MAX)),
                    *path = g_uri_escape_string(plain, "/", false),
                    *method = g_uri_escape_string(request->method, NULL, false);
    g_message("%s %.20s %s %u %.1f ms", client, method, path, request->status, (double)took_us / 1000);
}
