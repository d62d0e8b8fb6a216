"""Where a place lies on Web Mercator's tiles."""

import math

CELLS_PER_SIDE = 128
MAX_LAT = 85.05


def _fractions(lat, lon):
    return (lon + 180) / 360, (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2


def tile_of(lat, lon, zoom):
    x, y = (min(int(part * 2**zoom), 2**zoom - 1) for part in _fractions(lat, lon))
    return zoom, x, y


def cell_of(lat, lon, tile):
    """The column and row, counted from the tile's corner. They may lie outside it."""
    zoom, *corner = tile
    return tuple(
        math.floor((part * 2**zoom - start) * CELLS_PER_SIDE)
        for part, start in zip(_fractions(lat, lon), corner, strict=True)
    )


def tile_path(tile, dataset="sample"):
    zoom, x, y = tile
    return f"/tiles/{dataset}/{zoom}/{x}/{y}.png"
