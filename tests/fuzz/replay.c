/* Runs the fuzz targets without libFuzzer.
 *
 *   replay TARGET [FILE...]   runs the files; with none, the seeds whole and cut short, and the regression inputs
 *   replay --seeds FOLDER     writes each target's seeds into FOLDER/TARGET */
#include "base/files.h"
#include "fuzz.h"

enum { CUTS_MAX = 300 }; /* of each seed */

static GPtrArray *seeds_of(const Target *target)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    target->add_seeds(seeds);
    return seeds;
}

static void write_seeds(const Target *target, const char *folder)
{
    g_autoptr(GPtrArray) seeds = seeds_of(target);
    for (unsigned i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%s/built-in-%u", folder, target->name, i);
        const WpSpan seed = wp_span_of_gbytes(seeds->pdata[i]);
        g_assert(wp_file_replace(path, &seed, 1, false, NULL));
    }
}

/* From a block of just its size, so that ASan sees a read past the end. */
static void run_copy(const Target *target, WpSpan input)
{
    g_autofree char *copy = g_memdup2(input.data, input.size);
    target->run((WpSpan){copy ? copy : "", input.size});
}

static void run_seeds(const Target *target)
{
    g_autoptr(GPtrArray) seeds = seeds_of(target);
    for (unsigned i = 0; i < seeds->len; i++) {
        const WpSpan seed = wp_span_of_gbytes(seeds->pdata[i]);
        g_printerr("seed %u\n", i);
        run_copy(target, seed);
        for (size_t size = 1; size < seed.size; size += seed.size / CUTS_MAX + 1)
            run_copy(target, (WpSpan){seed.data, size});
    }
    run_copy(target, SPAN(""));
}

static void run_file(const Target *target, const char *path)
{
    g_printerr("%s\n", path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = wp_file_map(path, &error);
    g_assert_no_error(error);
    run_copy(target, wp_span_of_gbytes(file));
}

static void run_regressions(const Target *target)
{
    g_autofree char *folder = g_build_filename(REGRESSIONS_FOLDER, target->name, NULL);
    g_auto(GStrv) names = wp_folder_list(folder, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        run_file(target, path);
    }
}

int main(int argc, char **argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (argc == 3 && g_str_equal(argv[1], "--seeds")) {
        for (const Target *const *target = targets; *target; target++)
            write_seeds(*target, argv[2]);
        return EXIT_SUCCESS;
    }
    const Target *target = target_named(argv[1]);
    for (int i = 2; i < argc; i++)
        run_file(target, argv[i]);
    if (argc > 2) return EXIT_SUCCESS;
    run_seeds(target);
    run_regressions(target);
    return EXIT_SUCCESS;
}
