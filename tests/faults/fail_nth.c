/* Preloaded, it counts the operations on files under FAULTS_UNDER, and strikes the one that the plan names. The plan is
 * the file FAULTS_PLAN, mapped, so that a test can change it while the program runs. Operations that succeed, and the
 * status of each HTTP reply, are appended to FAULTS_TRACE. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* support/disk.py has the same two types. */
enum { ONCE, FULL, BROKEN, KILL, HANG };
typedef struct {
    atomic_long at; /* from 1; 0 strikes nothing */
    atomic_long seen, fault;
    char pattern[256]; /* only operations whose "NAME PATH" matches it are counted */
} Plan;

typedef struct {
    const char *name;
    int error; /* ENOSPC for one that a full disk can fail */
    const char *path, *from;
    bool is_last;
} Operation;

static Plan *plan;
static const char *under;
static int trace = -1;

__attribute__((constructor)) static void start(void)
{
    const char *plan_path = getenv("FAULTS_PLAN"), *trace_path = getenv("FAULTS_TRACE");
    under = getenv("FAULTS_UNDER");
    if (!plan_path || !trace_path || !under) abort();
    trace = REAL(open)(trace_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    const int file = REAL(open)(plan_path, O_RDWR | O_CLOEXEC);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (trace < 0 || plan == MAP_FAILED) abort();
    close(file);
}

static bool is_watched(const char *path)
{
    return plan && strncmp(path, under, strlen(under)) == 0;
}

static void note(const char *name, const char *path, const char *from)
{
    char line[3 * PATH_MAX];
    const int size = snprintf(line, sizeof line, "%s\t%s\t%s\n", name, path, from ? from : "");
    if (REAL(write)(trace, line, size) != size) abort();
}

static bool may_begin(Operation *operation)
{
    if (!is_watched(operation->path) || (plan->fault == FULL && operation->error != ENOSPC)) return true;
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s %s", operation->name, operation->path);
    if (fnmatch(plan->pattern, text, 0) != 0) return true;
    const long number = ++plan->seen, at = plan->at, fault = plan->fault;
    if (!at || number < at || (number > at && fault != FULL && fault != BROKEN)) return true;
    if (number == at) note("struck", text, NULL);
    while (fault == HANG && plan->at == at)
        usleep(1000);
    if (fault == HANG) return true;
    operation->is_last = fault == KILL;
    if (!operation->is_last) errno = operation->error;
    return operation->is_last;
}

static void end(const Operation *operation, bool succeeded)
{
    const int error = errno;
    /* The watched folder's own name lasts by a sync outside it. */
    const bool is_traced = is_watched(operation->path) || strcmp(operation->name, "sync") == 0;
    if (succeeded && is_traced) note(operation->name, operation->path, operation->from);
    if (operation->is_last) kill(getpid(), SIGKILL);
    errno = error;
}

static const char *path_of(int fd, char path[static PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const ssize_t size = readlink(link, path, PATH_MAX - 1);
    path[size < 0 ? 0 : size] = '\0';
    return path;
}

/* A function's whole body. The last arguments are the members of its Operation. */
#define PERFORM(call, failure, ...)                                                                                    \
    Operation operation = {__VA_ARGS__};                                                                               \
    if (!may_begin(&operation)) return failure;                                                                        \
    __typeof__(call) result = call;                                                                                    \
    end(&operation, result != (failure));                                                                              \
    return result

#define PATH_OF(fd) path_of(fd, (char[PATH_MAX]){0})

static int open_file(const char *path, int flags, mode_t mode)
{
    const bool creates = (flags & O_CREAT) && access(path, F_OK) != 0;
    PERFORM(REAL(open)(path, flags, mode), -1, creates ? "create" : "open", creates ? ENOSPC : EIO, path);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_file(path, flags, mode);
}

DIR *opendir(const char *path)
{
    PERFORM(REAL(opendir)(path), NULL, "list", EIO, path);
}

int stat(const char *path, struct stat *facts)
{
    PERFORM(REAL(stat)(path, facts), -1, "stat", EIO, path);
}

int mkdir(const char *path, mode_t mode)
{
    PERFORM(REAL(mkdir)(path, mode), -1, "create", ENOSPC, path);
}

int rename(const char *from, const char *to)
{
    PERFORM(REAL(rename)(from, to), -1, "rename", ENOSPC, to, from);
}

int unlink(const char *path)
{
    PERFORM(REAL(unlink)(path), -1, "remove", EIO, path);
}

int remove(const char *path)
{
    PERFORM(REAL(remove)(path), -1, "remove", EIO, path);
}

int flock(int fd, int how)
{
    PERFORM(REAL(flock)(fd, how), -1, "lock", EIO, PATH_OF(fd));
}

ssize_t pread(int fd, void *data, size_t size, off_t offset)
{
    PERFORM(REAL(pread)(fd, data, size, offset), -1, "read", EIO, PATH_OF(fd));
}

ssize_t write(int fd, const void *data, size_t size)
{
    PERFORM(REAL(write)(fd, data, size), -1, "write", ENOSPC, PATH_OF(fd));
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    PERFORM(REAL(pwrite)(fd, data, size, offset), -1, "write", ENOSPC, PATH_OF(fd));
}

int ftruncate(int fd, off_t size)
{
    PERFORM(REAL(ftruncate)(fd, size), -1, "write", ENOSPC, PATH_OF(fd));
}

int fsync(int fd)
{
    PERFORM(REAL(fsync)(fd), -1, "sync", ENOSPC, PATH_OF(fd));
}

int fdatasync(int fd)
{
    PERFORM(REAL(fdatasync)(fd), -1, "sync", ENOSPC, PATH_OF(fd));
}

/* SQLite and GLib call these names, which on a 64-bit system are the same functions. */
_Static_assert(sizeof(off_t) == sizeof(off64_t), "needs a 64-bit system");
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
int stat64(const char *path, struct stat64 *facts) __attribute__((alias("stat")));
ssize_t pread64(int fd, void *data, size_t size, off64_t offset) __attribute__((alias("pread")));
ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset) __attribute__((alias("pwrite")));
int ftruncate64(int fd, off64_t size) __attribute__((alias("ftruncate")));

static void note_reply(const char *data, size_t size)
{
    static const char start[] = "HTTP/1.1 ";
    char status[4] = "";
    if (size < strlen(start) + 3 || memcmp(data, start, strlen(start)) != 0) return;
    memcpy(status, data + strlen(start), 3);
    note("reply", status, NULL);
}

ssize_t send(int fd, const void *data, size_t size, int flags)
{
    note_reply(data, size);
    return REAL(send)(fd, data, size, flags);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    if (message->msg_iovlen) note_reply(message->msg_iov->iov_base, message->msg_iov->iov_len);
    return REAL(sendmsg)(fd, message, flags);
}
