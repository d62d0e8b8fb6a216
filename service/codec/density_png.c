#include "codec/density_png.h"
#include <png.h>

enum { SIDE = 2 * WP_TILE_CELLS, SHADES = 16, ZLIB_LEVEL = 1 };

/* A shade for each doubling of the count. They read on light and dark maps alike. */
static const png_color palette[SHADES] = {{0, 0, 0},      {72, 120, 214}, {84, 98, 214},  {108, 78, 206},
                                          {138, 62, 192}, {168, 52, 170}, {194, 48, 142}, {216, 54, 112},
                                          {232, 70, 82},  {242, 94, 56},  {248, 120, 36}, {250, 146, 22},
                                          {250, 170, 18}, {248, 192, 26}, {246, 212, 44}, {244, 230, 70}};

static void append(png_structp png, png_bytep data, size_t size)
{
    wp_bytes_add(png_get_io_ptr(png), data, size);
}

static void flush(png_structp png G_GNUC_UNUSED)
{
}

/* With fixed arguments and output to memory, libpng can fail only for want of memory, and then aborts as GLib does. */
void wp_density_png_add(WpBytes *out, const uint32_t counts[WP_TILE_CELLS * WP_TILE_CELLS])
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, out, append, flush);
    png_set_compression_level(png, ZLIB_LEVEL);
    png_set_IHDR(png, info, SIDE, SIDE, 4, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, palette, SHADES);
    png_set_tRNS(png, info, (png_byte[]){0}, 1, NULL);
    png_write_info(png, info);
    for (const uint32_t *row = counts; row < counts + WP_TILE_CELLS * WP_TILE_CELLS; row += WP_TILE_CELLS) {
        png_byte pixels[WP_TILE_CELLS]; /* two to a byte */
        for (int cell = 0; cell < WP_TILE_CELLS; cell++)
            pixels[cell] = row[cell] ? 0x11 * MIN(g_bit_storage(row[cell]), SHADES - 1) : 0;
        png_write_row(png, pixels);
        png_write_row(png, pixels);
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
}
