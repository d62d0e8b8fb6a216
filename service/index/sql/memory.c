/* SQLite's own heap limit is one for the whole process, so a greedy statement would starve the others and the journal.
 */
#include "index/sql/private.h"
#include <malloc.h>

enum { LARGE = 64 << 10 };

static _Thread_local int64_t allowance, used;
static _Thread_local const WpDeadline *thread_deadline;

void wp_sql_limit_memory(int64_t bytes, const WpDeadline *deadline)
{
    thread_deadline = deadline;
    allowance = bytes;
    used = 0;
}

static int size_of(void *memory)
{
    return (int)malloc_usable_size(memory);
}

static void *resize(void *memory, int size)
{
    const int before = size_of(memory);
    if ((allowance && used - before + size > allowance) || (size > LARGE && !wp_deadline_check(thread_deadline, NULL)))
        return NULL;
    void *resized = realloc(memory, size);
    if (resized) used += size_of(resized) - before;
    return resized;
}

static void *allocate(int size)
{
    return resize(NULL, size);
}

static void release(void *memory)
{
    used -= size_of(memory);
    free(memory);
}

static int round_up(int size)
{
    return (size + 7) & ~7;
}

static int init_allocator(void *unused G_GNUC_UNUSED)
{
    return SQLITE_OK;
}

void wp_sql_init(void)
{
    sqlite3_config(SQLITE_CONFIG_MALLOC,
                   &(sqlite3_mem_methods){allocate, release, resize, size_of, round_up, init_allocator});
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* its lock would be shared by every statement */
}
