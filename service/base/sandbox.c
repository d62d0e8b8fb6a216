#include "base/sandbox.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#endif

enum { POLL_MS = 50, MESSAGE_MAX = 600, EXIT_UNCONFINED = 126, FIRST_X32_CALL = 0x40000000 };
enum {
    READ_FILE = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE,
    ALL_ACCESS = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1
};
enum {
    WRITE_FOLDER = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_WRITE_FILE |
                   LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE
};

/* What the child applies to itself. */
typedef struct {
    const WpSandbox *sandbox;
    WpFd rules; /* or -1 without Landlock */
} Confinement;

bool wp_sandbox_confines_files(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

/* A path that is not there is left out. */
static void allow(WpFd rules, const char *path, bool writable)
{
    g_auto(WpFd) file = open(path, O_PATH | O_CLOEXEC);
    struct stat info;
    if (file < 0 || fstat(file, &info) != 0) return;
    const uint64_t access =
        writable ? WRITE_FOLDER : READ_FILE | (S_ISDIR(info.st_mode) ? LANDLOCK_ACCESS_FS_READ_DIR : 0);
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH,
            &(struct landlock_path_beneath_attr){.allowed_access = access, .parent_fd = file}, 0);
}

static WpFd make_rules(const WpSandbox *sandbox, const char *program)
{
    static const char *const system_paths[] = {"/usr/bin", "/usr/lib", "/usr/lib64",
                                               "/lib",     "/lib64",   "/etc/ld.so.cache"};
    const uint64_t handled = ALL_ACCESS;
    const WpFd rules = (WpFd)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0) return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        allow(rules, system_paths[i], false);
    for (const char *const *path = sandbox->readable; *path; path++)
        allow(rules, *path, false);
    allow(rules, program, false);
    allow(rules, sandbox->folder, true);
    return rules;
}

#define REFUSE_IF(test, value)                                                                                         \
    BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)

/* It runs between fork and exec, so it makes only system calls. */
static void confine(void *data)
{
    const Confinement *self = data;
    /* io_uring can open sockets too. */
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        REFUSE_IF(BPF_JGE, FIRST_X32_CALL),
        REFUSE_IF(BPF_JEQ, SYS_socket),
        REFUSE_IF(BPF_JEQ, SYS_io_uring_setup),
        REFUSE_IF(BPF_JEQ, SYS_truncate),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const uint64_t memory = self->sandbox->memory, file_size = self->sandbox->file_size;
    /* A lower limit that is already there stays. */
    setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_size, file_size});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        (self->rules >= 0 && syscall(SYS_landlock_restrict_self, self->rules, 0) != 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
              &(struct sock_fprog){.len = G_N_ELEMENTS(filter), .filter = filter}) != 0)
        _exit(EXIT_UNCONFINED);
}

/* Reads what the child says until it ends. The first words name the cause, so only those are kept. */
static bool listen_to(WpFd pipe, const char *harmless, const WpDeadline *deadline, WpBytes *said, GError **error)
{
    g_autoptr(GRegex) pattern = harmless ? g_regex_new(harmless, G_REGEX_RAW, 0, NULL) : NULL;
    g_auto(WpBytes) line = {0};
    for (ssize_t size = 1; size > 0;) {
        if (!wp_deadline_check(deadline, error)) return false;
        if (poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, POLL_MS) <= 0) continue;
        char piece[MESSAGE_MAX] = {'\n'}; /* if nothing is read, this ends the last line */
        size = read(pipe, piece, sizeof piece);
        for (ssize_t i = 0; i < MAX(size, 1); i++) {
            if (line.size < MESSAGE_MAX) wp_bytes_add_byte(&line, piece[i]);
            if (piece[i] != '\n') continue;
            const char *text = wp_bytes_text(&line);
            const bool is_first_error = strstr(text, "ERROR") && !strstr(wp_bytes_text(said), "ERROR");
            if (!(pattern && g_regex_match(pattern, text, 0, NULL)) && (said->size < MESSAGE_MAX || is_first_error))
                wp_bytes_add_text(said, text);
            line.size = 0;
        }
    }
    return true;
}

bool wp_sandbox_run(const WpSandbox *sandbox, const char *const *arguments, const char *output, GError **error)
{
    g_autofree char *program = g_find_program_in_path(arguments[0]),
                    *output_path = g_build_filename(sandbox->folder, output, NULL);
    if (!program) return wp_fail(error, WP_ERROR_NOT_FOUND, "the program %s is not installed", arguments[0]);
    g_auto(WpFd) out = wp_file_open(output_path, O_WRONLY | O_CREAT | O_TRUNC, error);
    g_auto(WpFd) rules = make_rules(sandbox, program);
    g_auto(WpFd) messages = -1;
    if (out < 0) return false;
    if (rules < 0 && wp_sandbox_confines_files())
        return wp_fail(error, WP_ERROR_BUSY, "cannot confine %s: %s", arguments[0], g_strerror(errno));
    g_auto(GStrv) command = g_strdupv((char **)arguments);
    g_free(command[0]);
    command[0] = g_strdup(program);
    GPid child;
    if (!g_spawn_async_with_pipes_and_fds(sandbox->folder, (const char *const *)command, sandbox->environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, confine,
                                          &(Confinement){.sandbox = sandbox, .rules = rules}, -1, out, -1, NULL, NULL,
                                          0, &child, NULL, NULL, &messages, error))
        return false;
    g_auto(WpBytes) said = {0};
    g_autoptr(GError) cause = NULL;
    const WpDeadline limit = {.parent = sandbox->deadline, .at_us = wp_seconds_from_now(sandbox->seconds)};
    siginfo_t end = {0};
    /* It is not reaped yet, so its id is still that of its group. */
    for (bool going = listen_to(messages, sandbox->harmless, &limit, &said, &cause); going;
         going = wp_deadline_sleep(&limit, 1, &cause))
        if (waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid) break;
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (cause)
        return wp_deadline_check(sandbox->deadline, error) &&
               wp_fail(error, WP_ERROR_TOO_LARGE, "%s took over %.0f s, which is the limit for this file", arguments[0],
                       sandbox->seconds);
    g_autofree char *message = g_strstrip(
        g_strdelimit(g_utf8_make_valid(wp_bytes_text(&said), (gssize)MIN(said.size, MESSAGE_MAX)), "\n", ' '));
    /* GDAL reports some damage and still ends well, with fewer features. */
    if (status == 0 && !strstr(said.data, "ERROR")) return true;
    const char *reason = message;
    if (!*reason) reason = WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "it gave no reason";
    return wp_fail(error, WP_ERROR_INVALID, "%s failed: %s", arguments[0], reason);
}
