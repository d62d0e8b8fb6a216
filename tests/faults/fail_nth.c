/* Preloaded, it fails the FAIL_AT-th operation on a file under FAIL_UNDER as a full disk would, and with FAIL_ON every
 * later one too. It says so on standard error. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool fails(const char *path)
{
    static atomic_long seen;
    const char *under = getenv("FAIL_UNDER"), *at = getenv("FAIL_AT");
    if (!under || !at || strncmp(path, under, strlen(under)) != 0) return false;
    const long past = ++seen - strtol(at, NULL, 10);
    if (past < 0 || (past > 0 && !getenv("FAIL_ON"))) return false;
    if (past == 0) fputs("a fault was injected\n", stderr);
    errno = ENOSPC;
    return true;
}

static bool fails_on(int fd)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && fails(path);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails(path) ? -1 : REAL(open)(path, flags, mode);
}

int mkdir(const char *path, mode_t mode)
{
    return fails(path) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to)
{
    return fails(to) ? -1 : REAL(rename)(from, to);
}

ssize_t write(int fd, const void *data, size_t size)
{
    return fails_on(fd) ? -1 : REAL(write)(fd, data, size);
}

int fsync(int fd)
{
    return fails_on(fd) ? -1 : REAL(fsync)(fd);
}
