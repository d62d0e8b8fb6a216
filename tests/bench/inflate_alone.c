/* inflate_alone PBF nodes|all THREADS
 *
 * Prints the seconds that libdeflate takes over a file's zlib blobs, which no import can avoid.
 * With "nodes" it ends at the first block of ways or relations. The file must be well formed. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_LIMIT = 32 * 1024 * 1024, LENGTH_DELIMITED = 2 };
enum { HEADER_DATASIZE = 3, BLOB_ZLIB = 3, BLOCK_GROUP = 2, GROUP_WAYS = 3 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Bytes;

typedef struct {
    pthread_mutex_t lock;
    Bytes unread;
    bool stop_at_ways;
} Work;

static Bytes take(Bytes *from, size_t size)
{
    if (size > from->size) errx(EXIT_FAILURE, "the file is cut short, or is no PBF");
    const Bytes front = {from->bytes, size};
    *from = (Bytes){from->bytes + size, from->size - size};
    return front;
}

static size_t take_number(Bytes *from)
{
    size_t number = 0;
    uint8_t digit = 0x80;
    for (size_t weight = 1; digit & 0x80; weight *= 0x80) {
        digit = *take(from, 1).bytes;
        number += (digit & 0x7f) * weight;
    }
    return number;
}

/* Moves to the field's value, and returns whether there is one. */
static bool seek(Bytes *message, size_t wanted)
{
    while (message->size > 0) {
        const size_t tag = take_number(message);
        if (tag / 8 == wanted) return true;
        const size_t length = take_number(message);
        take(message, tag % 8 == LENGTH_DELIMITED ? length : 0);
    }
    return false;
}

static bool claim_blob(Work *work, Bytes *blob)
{
    pthread_mutex_lock(&work->lock);
    const bool any = work->unread.size > 0;
    if (any) {
        uint32_t length;
        memcpy(&length, take(&work->unread, sizeof length).bytes, sizeof length);
        Bytes header = take(&work->unread, ntohl(length));
        seek(&header, HEADER_DATASIZE);
        *blob = take(&work->unread, take_number(&header));
    }
    pthread_mutex_unlock(&work->lock);
    return any;
}

static bool is_past_nodes(Bytes block)
{
    return seek(&block, BLOCK_GROUP) && take_number(&block) > 0 && take_number(&block) / 8 >= GROUP_WAYS;
}

static void *inflate_some(void *argument)
{
    Work *work = argument;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    uint8_t *block = malloc(BLOCK_LIMIT);
    Bytes blob;
    while (claim_blob(work, &blob)) {
        if (!seek(&blob, BLOB_ZLIB)) errx(EXIT_FAILURE, "the floor is defined for zlib blobs only");
        const Bytes packed = take(&blob, take_number(&blob));
        size_t size = 0;
        if (libdeflate_zlib_decompress(decompressor, packed.bytes, packed.size, block, BLOCK_LIMIT, &size) !=
            LIBDEFLATE_SUCCESS)
            errx(EXIT_FAILURE, "a blob is damaged");
        if (work->stop_at_ways && is_past_nodes((Bytes){block, size})) break;
    }
    free(block);
    libdeflate_free_decompressor(decompressor);
    return NULL;
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const int thread_count = argc == 4 ? atoi(argv[3]) : 0;
    if (thread_count < 1) errx(EXIT_FAILURE, "usage: inflate_alone PBF nodes|all THREADS");

    const double start_s = now_s();
    const int file = open(argv[1], O_RDONLY);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    const uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) err(EXIT_FAILURE, "%s", argv[1]);

    Work work = {PTHREAD_MUTEX_INITIALIZER, {bytes, size}, strcmp(argv[2], "nodes") == 0};
    Bytes file_header;
    claim_blob(&work, &file_header);
    pthread_t threads[thread_count];
    for (int i = 0; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, inflate_some, &work) != 0) errx(EXIT_FAILURE, "cannot start a thread");
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", now_s() - start_s);
    return EXIT_SUCCESS;
}
