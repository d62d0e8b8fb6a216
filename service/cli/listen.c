#include "cli/listen.h"
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static Addresses *resolve(const char *address, GError **error)
{
    g_autofree char *uri = g_strconcat("http://", address, NULL), *host = NULL, *path = NULL;
    int port = -1;
    if (!g_uri_split(uri, G_URI_FLAGS_NONE, NULL, NULL, &host, &port, &path, NULL, NULL, NULL) || port < 0 || *path) {
        wp_error_set(error, WP_ERROR_INVALID, "--listen: give HOST:PORT, such as 127.0.0.1:8080, not \"%s\"", address);
        return NULL;
    }
    g_autofree char *service = g_strdup_printf("%d", port);
    Addresses *found = NULL;
    const int status = getaddrinfo(*host ? host : "0.0.0.0", service, &(Addresses){.ai_socktype = SOCK_STREAM}, &found);
    if (status) wp_error_set(error, WP_ERROR_INVALID, "--listen: %s: %s", host, gai_strerror(status));
    return found;
}

static char *url_of(WpFd socket)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

WpFd wp_listen(const char *address, bool may_be_public, char **url, GError **error)
{
    g_autoptr(Addresses) found = resolve(address, error);
    if (!found) return -1;
    if (!may_be_public && !is_loopback(found->ai_addr)) {
        wp_error_set(
            error, WP_ERROR_INVALID,
            "--listen %s lets other machines in, so it needs a token: put a long random one in a file, and add "
            "--token-file FILE",
            address);
        return -1;
    }
    g_auto(WpFd) fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        wp_error_set_errno(error, "cannot listen on %s (--listen chooses another address)", address);
        return -1;
    }
    *url = url_of(fd);
    return wp_fd_steal(&fd);
}
