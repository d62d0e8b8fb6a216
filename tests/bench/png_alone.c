/* Prints the mean milliseconds that libpng, with its default settings, takes to encode the named
 * palette images again. Reading them is not timed. An error in libpng aborts the program. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void discard(png_structp png, png_bytep bytes, size_t size)
{
}

static void flush_nothing(png_structp png)
{
}

static void encode(png_structp reader, png_infop image)
{
    png_colorp palette = NULL;
    png_bytep alphas = NULL;
    int colour_count = 0, alpha_count = 0;
    png_get_PLTE(reader, image, &palette, &colour_count);
    png_get_tRNS(reader, image, &alphas, &alpha_count, NULL);

    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, NULL, discard, flush_nothing);
    png_set_IHDR(png, info, png_get_image_width(reader, image), png_get_image_height(reader, image),
                 png_get_bit_depth(reader, image), PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, palette, colour_count);
    png_set_tRNS(png, info, alphas, alpha_count, NULL);
    png_write_info(png, info);
    png_write_image(png, png_get_rows(reader, image));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}

static double encoding_ms(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    png_structp reader = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop image = png_create_info_struct(reader);
    png_init_io(reader, file);
    png_read_png(reader, image, PNG_TRANSFORM_IDENTITY, NULL);
    fclose(file);

    /* Once untimed, since the service that it is compared with is warm too. */
    encode(reader, image);
    const double start_ms = now_ms();
    encode(reader, image);
    const double took_ms = now_ms() - start_ms;
    png_destroy_read_struct(&reader, &image, NULL);
    return took_ms;
}

int main(int argc, char **argv)
{
    double total_ms = 0;
    for (int i = 1; i < argc; i++)
        total_ms += encoding_ms(argv[i]);
    printf("%f\n", total_ms / (argc - 1));
    return EXIT_SUCCESS;
}
