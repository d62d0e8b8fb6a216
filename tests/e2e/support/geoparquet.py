"""Checks stored parts with two readers that share no code with Waypost."""

import json
import struct

import duckdb
import pyarrow
import pyarrow.parquet
import shapely

from support.oracle import Place, by_identity

EDGES = ("xmin", "ymin", "xmax", "ymax")
COLUMNS = {
    "kind": pyarrow.string(),
    "id": pyarrow.int64(),
    "lat": pyarrow.float64(),
    "lon": pyarrow.float64(),
    "name": pyarrow.string(),
    "search": pyarrow.string(),
    "tags": pyarrow.map_(pyarrow.string(), pyarrow.string()),
    "geometry": pyarrow.binary(),
    "category": pyarrow.string(),
    "key": pyarrow.string(),
    "shape": pyarrow.binary(),
    "bbox": pyarrow.struct([pyarrow.field(edge, pyarrow.float64(), False) for edge in EDGES]),
}


def places_by_duckdb(files):
    if not files:
        return []
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        query = "SELECT kind, id, lat, lon, tags FROM read_parquet(?)"
        rows = database.execute(query, [[str(file) for file in files]]).fetchall()
    return sorted((Place(*row) for row in rows), key=by_identity)


def bounds(rows):
    lons, lats = [row["lon"] for row in rows], [row["lat"] for row in rows]
    return [min(lons), min(lats), max(lons), max(lats)]


def _assert_geo_metadata(geo, rows):
    assert geo["version"] == "1.1.0"
    assert geo["primary_column"] == "geometry"
    column = geo["columns"]["geometry"]
    assert column["encoding"] == "WKB"
    assert column["geometry_types"] == ["Point"]
    # No crs means longitude and latitude, whereas null would mean unknown.
    assert isinstance(column.get("crs", {}), dict)
    if "bbox" in column:
        assert column["bbox"] == bounds(rows)


def _shape_bounds(rows):
    boxes = [row["bbox"] for row in rows if row["bbox"]]
    picks = zip((min, min, max, max), EDGES, strict=True)
    return [pick(box[edge] for box in boxes) for pick, edge in picks] if boxes else None


def _assert_shape_metadata(column, rows):
    assert (column["encoding"], column["geometry_types"]) == ("WKB", [])
    assert column["covering"] == {"bbox": {edge: ["bbox", edge] for edge in EDGES}}
    assert column["orientation"] == "counterclockwise"
    assert column.get("bbox") == _shape_bounds(rows)


def _assert_shape(row):
    assert (row["shape"] is None) == (row["bbox"] is None)
    if row["shape"]:
        shape = shapely.from_wkb(row["shape"])
        assert shape.bounds == tuple(row["bbox"][edge] for edge in EDGES)
        assert shape.is_valid, (row["id"], shapely.is_valid_reason(shape))
        assert shapely.orient_polygons(shape).equals_exact(shape, 0)


def _assert_row_group(group, rows):
    chunks = {chunk.path_in_schema: chunk for chunk in map(group.column, range(group.num_columns))}
    assert {chunk.compression for chunk in chunks.values()} == {"ZSTD"}
    # Readers skip row groups by these, so wrong ones lose rows in silence.
    lon, lat = chunks["lon"].statistics, chunks["lat"].statistics
    assert [lon.min, lat.min, lon.max, lat.max] == bounds(rows)
    if expected := _shape_bounds(rows):
        west, south, east, north = (chunks[f"bbox.{edge}"].statistics for edge in EDGES)
        assert [west.min, south.min, east.max, north.max] == expected


def _lines(text):
    return set(text.split("\n")) - {""}


def _assert_derived_columns(row):
    place = Place(row["kind"], row["id"], row["lat"], row["lon"], dict(row["tags"] or ()))
    assert row["geometry"] == struct.pack("<BIdd", 1, 1, place.lon, place.lat)
    assert row["name"] == place.tags.get("name")
    if place.search_texts:
        assert _lines(row["search"] or "") == _lines("\n".join(place.search_texts)), place
    else:
        assert row["search"] is None


def assert_valid_part(path):
    file = pyarrow.parquet.ParquetFile(path)
    assert [(field.name, field.type) for field in file.schema_arrow] == list(COLUMNS.items())
    rows = []
    for index in range(file.num_row_groups):
        group_rows = file.read_row_group(index).to_pylist()
        _assert_row_group(file.metadata.row_group(index), group_rows)
        rows += group_rows
    geo = json.loads(file.metadata.metadata[b"geo"])
    _assert_geo_metadata(geo, rows)
    _assert_shape_metadata(geo["columns"]["shape"], rows)
    for row in rows:
        _assert_shape(row)
        _assert_derived_columns(row)
