#include "base/checked_file.h"
#include "unit.h"
#include <fcntl.h>

enum { SIZE = 5 * WP_CHECKED_BLOCK + 123, IDENTITY = 7 };

TEST(a_read_fails_if_and_only_if_one_of_its_blocks_is_damaged)
{
    g_autoptr(GRand) random = seeded_random();
    g_autofree char *folder = g_dir_make_tmp("waypost-XXXXXX", NULL), *path = g_build_filename(folder, "file", NULL);
    g_autofree char *content = g_malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        content[i] = (char)g_rand_int(random);
    for (int round = 0; round < 20; round++) {
        g_auto(WpCheckedWriter) writer = {0};
        assert_true(wp_checked_writer_open(&writer, path, NULL) &&
                    wp_checked_write(&writer, (WpSpan){content, SIZE}, NULL) &&
                    wp_checked_writer_finish(&writer, IDENTITY, NULL));
        const int flipped = g_rand_int_range(random, 0, SIZE), block = flipped / WP_CHECKED_BLOCK;
        g_auto(WpFd) fd = wp_file_open(path, O_WRONLY, NULL);
        assert_true(wp_file_write_at(fd, (WpSpan){&(char){(char)(content[flipped] ^ 1)}, 1}, flipped, path, NULL));
        assert_null(wp_checked_file_open(path, IDENTITY + 1));
        g_autoptr(WpCheckedFile) file = wp_checked_file_open(path, IDENTITY);
        assert_non_null(file);
        for (int read = 0; read < 100; read++) {
            const int start = g_rand_int_range(random, 0, SIZE),
                      size = g_rand_int_range(random, 1, 2 * WP_CHECKED_BLOCK);
            const char *bytes = wp_checked_read(file, start, size);
            const bool must_fail = start + size > SIZE || (start / WP_CHECKED_BLOCK <= block &&
                                                           block <= (start + size - 1) / WP_CHECKED_BLOCK);
            assert_true(must_fail ? !bytes && file->damaged : bytes && memcmp(bytes, content + start, size) == 0);
        }
    }
    assert_true(wp_path_remove(folder, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_read_fails_if_and_only_if_one_of_its_blocks_is_damaged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
