"""The same places in each format that Waypost imports, beside GDAL or osmium reading them."""

import shutil
import subprocess

import pyarrow.csv
import pyarrow.parquet

import shop_table
from import_speed import measure
from support.paths import RELEASE_BINARY

SMALL, LARGE = 2000, 100_000
PACKERS = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}
POINTS = ["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-a_srs", "EPSG:4326"]
GIS_FORMATS = ["geojson", "geojsonl", "gpkg", "shp.zip", "fgb", "kml", "gpx"]
GDAL_CANNOT_READ = (".parquet", ".bz2", ".xz", ".zst")


def run_quietly(*command):
    subprocess.run(command, check=True, capture_output=True)


def tables(folder, count, seed):
    table = shop_table.write(folder / "shops.csv", count, seed)
    yield table
    for ending, packer in PACKERS.items():
        run_quietly(packer, "-1", "--keep", "--force", table)
        yield folder / f"shops.csv.{ending}"
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(table), folder / "shops.parquet")
    yield folder / "shops.parquet"
    # GDAL refuses to read a large ODS file, even one of its own.
    for ending in [*GIS_FORMATS, "xlsx", *(["ods"] if count == SMALL else [])]:
        file = folder / f"shops.{ending}"
        options = [*POINTS, "-oo", "KEEP_GEOM_COLUMNS=NO"] if ending in GIS_FORMATS else []
        options += ["-dsco", "GPX_USE_EXTENSIONS=YES"] if ending == "gpx" else []
        # The other driver of KML takes time that grows with the square of the rows.
        options += ["-f", "KML"] if ending == "kml" else []
        run_quietly("ogr2ogr", *options, file, table)
        yield file


def with_gdal(file):
    if file.suffix in GDAL_CANNOT_READ:
        return None
    source = f"/vsigzip/{file}" if file.suffix == ".gz" else file
    return ["ogr2ogr", "-f", "Memory", "copy", source]


def extracts(folder, pbf):
    yield pbf
    for ending in ("osm", "osm.gz"):
        run_quietly("osmium", "cat", pbf, "-o", folder / f"extract.{ending}")
        yield folder / f"extract.{ending}"


def compare(setting, file, peer):
    def waypost():
        shutil.rmtree(data, ignore_errors=True)
        return measure(RELEASE_BINARY, "import", file, "--data", data).wall_s

    data = setting.scratch / "data"
    ours = min(waypost() for _ in range(setting.rounds))
    theirs = f"{measure(*peer).wall_s:8.2f} s for {peer[0]}" if peer else ""
    print(f"  {file.name:<28}{file.stat().st_size / 1e6:8.1f} MB{ours:8.2f} s{theirs}", flush=True)


def run(setting):
    for count in (SMALL, LARGE):
        print(f"  {count:,} shops")
        folder = setting.scratch / str(count)
        folder.mkdir()
        for file in tables(folder, count, setting.seed):
            compare(setting, file, with_gdal(file))
    return True


def run_extracts(setting):
    for file in extracts(setting.scratch, setting.pbf):
        compare(setting, file, ["osmium", "fileinfo", "--extended", file])
    return True
