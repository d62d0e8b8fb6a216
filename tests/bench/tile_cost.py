"""Unfiltered tiles at each zoom, beside libpng alone encoding the same images."""

import random
import subprocess
from pathlib import Path
from statistics import median

import duckdb

import server_time
from measuring import WAYPOST, alternate
from support.folder import DataFolder
from support.mercator import MAX_LAT, tile_of, tile_path

MOST_TIMES_LIBPNG = 3
ZOOMS = range(19)
# Tiles are chosen by place, so that crowded ones count as often as people look at them.
PLACES = 40


def build_encoder(folder):
    source, program = Path(__file__).with_name("png_alone.c"), folder / "png_alone"
    subprocess.run(["cc", "-O2", "-Wall", "-o", program, source, "-lpng"], check=True)
    return program


def some_points(data, rng):
    files = [str(part) for part in data.parts().values()]
    query = "SELECT lat, lon FROM read_parquet(?) WHERE abs(lat) < ?"
    points = duckdb.execute(query, [files, MAX_LAT]).fetchall() if files else []
    if not points:
        raise SystemExit("the file has no places to draw")
    return rng.choices(points, k=PLACES)


def measure(setting, service, encoder, paths):
    images = [setting.scratch / f"{number}.png" for number in range(len(paths))]
    for image, path in zip(images, paths, strict=True):
        image.write_bytes(service.get(path).body)
    return alternate(
        setting.rounds,
        lambda: server_time.mean_ms(service, "/tiles", paths),
        lambda: float(subprocess.check_output([encoder, *images])),
    )


def run(setting):
    encoder = build_encoder(setting.scratch)
    data = DataFolder(setting.scratch / "data")
    WAYPOST.import_file(setting.pbf, data)
    points = some_points(data, random.Random(setting.seed))
    print(f"  the tiles of {PLACES} places, seed {setting.seed}, asked for without an ETag")
    print("  zoom  Waypost ms  libpng ms  ratio")

    worst = 0
    with server_time.serve(data) as service:
        for zoom in ZOOMS:
            paths = [tile_path(tile_of(*point, zoom)) for point in points]
            ours, theirs = measure(setting, service, encoder, paths)
            ratios = [above / below for above, below in zip(ours, theirs, strict=True)]
            worst = max(worst, median(ratios))
            print(
                f"  {zoom:4}{median(ours):12.3f}{median(theirs):11.3f}{median(ratios):7.2f}"
                f" [{min(ratios):.2f} to {max(ratios):.2f}]",
                flush=True,
            )
    met = worst <= MOST_TIMES_LIBPNG
    print(f"  target: at most {MOST_TIMES_LIBPNG} x at every zoom, {'met' if met else 'MISSED'}")
    return met
