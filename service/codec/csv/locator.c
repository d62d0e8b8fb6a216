#include "codec/csv/locator.h"
#include "codec/csv/coordinate.h"
#include <math.h>

static char *describe_cell(const WpCsvLocator *self, size_t column, WpSpan cell, const char *wanted)
{
    const char *key = self->layout->keys[column];
    return cell.size ? g_strdup_printf("%.40s \"%.*s\" is not %s", key, (int)MIN(cell.size, 40), cell.data, wanted)
                     : g_strdup_printf("%.40s is empty", key);
}

/* Columns with no telling header count too, if both coordinates are followed by such a letter. */
static char *apply_hemispheres(const WpCsvLocator *self, const WpSpan *cells, size_t count, double degrees[2])
{
    const WpCsvLayout *layout = self->layout;
    int next[2];
    for (WpAxis axis = 0; axis < 2; axis++)
        next[axis] = wp_hemisphere_parse(wp_csv_cell(cells, count, layout->coordinates[axis] + 1), axis);
    for (WpAxis axis = 0; axis < 2; axis++) {
        const size_t column = layout->hemispheres[axis];
        const WpSpan cell = wp_csv_cell(cells, count, column);
        const int side = column != WP_NO_COLUMN ? wp_hemisphere_parse(cell, axis) : next[!axis] ? next[axis] : 0;
        if (side > 0 && degrees[axis] < 0)
            return g_strdup_printf("%.40s is negative, but its hemisphere is %s",
                                   layout->keys[layout->coordinates[axis]], axis == WP_AXIS_LAT ? "north" : "east");
        if (!side && cell.size && degrees[axis] > 0)
            return describe_cell(self, column, cell, axis == WP_AXIS_LAT ? "N or S" : "E or W");
        if (side < 0 || (!side && layout->is_negative[axis])) degrees[axis] = -fabs(degrees[axis]);
    }
    return NULL;
}

char *wp_csv_locate(WpCsvLocator *self, const WpSpan *cells, size_t count)
{
    if (!self->first_row_cells) self->first_row_cells = count;
    const WpCsvLayout *layout = self->layout;
    double degrees[2] = {0};
    self->is_unplaced = self->may_be_unplaced && !wp_csv_cell(cells, count, layout->position).size &&
                        !wp_csv_cell(cells, count, layout->coordinates[0]).size &&
                        !wp_csv_cell(cells, count, layout->coordinates[1]).size;
    /* In Waypost's own CSV, a row that somebody has added may have only its coordinates. */
    const bool has_coordinates =
        layout->coordinates[0] != WP_NO_COLUMN && !wp_csv_cell(cells, count, layout->position).size;
    bool are_whole_degrees = has_coordinates && !self->is_unplaced;
    for (WpAxis axis = 0; axis < 2 && has_coordinates && !self->is_unplaced; axis++) {
        const WpSpan cell = wp_csv_cell(cells, count, layout->coordinates[axis]);
        if (!wp_coordinate_parse(cell, axis, &degrees[axis]))
            return describe_cell(self, layout->coordinates[axis], cell, "a number of degrees");
        are_whole_degrees &= !memchr(cell.data, '.', cell.size) && !memchr(cell.data, ',', cell.size);
    }
    /* Some writers end every row with a delimiter, so an extra empty cell is allowed. But if only some rows have one,
     * or the degrees are whole, an unquoted delimiter has probably shifted the cells. */
    for (size_t i = self->columns; i < count; i++)
        if (cells[i].size || count != self->first_row_cells || (are_whole_degrees && layout->dialect.delimiter == ','))
            return g_strdup_printf("it has %zu cells and the header %zu: a cell with the delimiter in it, such as a "
                                   "decimal comma, needs quotes",
                                   count, self->columns);
    if (self->is_unplaced) return NULL;
    self->has_point =
        !has_coordinates &&
        wp_coordinate_parse(wp_csv_cell(cells, count, layout->coordinates[WP_AXIS_LAT]), WP_AXIS_LAT, &self->point.y) &&
        wp_coordinate_parse(wp_csv_cell(cells, count, layout->coordinates[WP_AXIS_LON]), WP_AXIS_LON, &self->point.x);
    if (!has_coordinates) {
        const WpSpan cell = wp_csv_cell(cells, count, layout->position);
        if (self->is_projected && cell.size && !g_ascii_isalpha(*cell.data) && *cell.data != '{')
            return g_strdup("either half of a projected pair could be the easting: write WKT, or two columns x and y");
        return wp_position_parse(cell, layout->lon_first, &self->geometry)
                   ? NULL
                   : describe_cell(self, layout->position, cell, "WKT, GeoJSON, or \"lat, lon\" in one reading");
    }
    char *fault = apply_hemispheres(self, cells, count, degrees);
    wp_geometry_reset(&self->geometry);
    wp_vector_push(&self->geometry.positions, (WpXy){degrees[WP_AXIS_LON], degrees[WP_AXIS_LAT]});
    wp_geometry_end(&self->geometry, WP_PATH_LINE);
    return fault;
}
