/* Runs a program on an untrusted file. It has no sockets, no environment but the one given, and caps on memory, time
 * and file size. Where the kernel has Landlock, it can also reach no files but those of one folder and of the system's
 * programs. */
#pragma once
#include "base/deadline.h"
#include "base/files.h"

/* How one program is confined. */
typedef struct {
    const char *folder;          /* where it runs, and the only place where it may write */
    const char *const *readable; /* more files or folders, up to a NULL */
    const char *const *environment;
    const char *harmless; /* a pattern for the lines of its messages that do not count, or NULL */
    uint64_t memory, file_size;
    double seconds;
    const WpDeadline *deadline;
} WpSandbox;

bool wp_sandbox_confines_files(void);

/* The program is looked for on PATH. What it prints goes to the file `output` in the folder. If it fails or reports an
 * ERROR, this fails with what it said. */
WP_MUST_USE bool wp_sandbox_run(const WpSandbox *sandbox, const char *const *arguments, const char *output,
                                GError **error);
