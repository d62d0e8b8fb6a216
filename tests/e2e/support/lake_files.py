"""Parquet files as other programs write them."""

import io
import json
import struct

import pyarrow
import pyarrow.parquet

TEXT, REAL = pyarrow.string(), pyarrow.float64()
TEXTS = pyarrow.list_(TEXT)
SIDES = ("xmin", "ymin", "xmax", "ymax")


def struct_of(**members):
    return pyarrow.struct(members.items())


def texts(*names):
    return dict.fromkeys(names, TEXT)


NAMES = struct_of(
    primary=TEXT,
    common=pyarrow.map_(TEXT, TEXT),
    rules=pyarrow.list_(struct_of(**texts("variant", "language", "value"))),
)
OVERTURE = pyarrow.schema(
    {
        "id": TEXT,
        "geometry": pyarrow.binary(),
        "bbox": struct_of(**dict.fromkeys(SIDES, pyarrow.float32())),
        "sources": pyarrow.list_(struct_of(**texts("dataset", "license"), confidence=REAL)),
        "names": NAMES,
        "categories": struct_of(primary=TEXT, alternate=TEXTS),
        "taxonomy": struct_of(primary=TEXT, hierarchy=TEXTS),
        "websites": TEXTS,
        "phones": TEXTS,
        "brand": struct_of(wikidata=TEXT, names=NAMES),
        "addresses": pyarrow.list_(
            struct_of(**texts("freeform", "locality", "postcode", "region", "country"))
        ),
        "operating_status": TEXT,
    }
)


def point(lat, lon):
    return struct.pack("<BIdd", 1, 1, lon, lat)


def described(table, covering=False, **column):
    """Gives the table GeoParquet's description of its column `geometry`."""
    column = {"encoding": "WKB", "geometry_types": []} | column
    if covering:
        column["covering"] = {"bbox": {side: ["bbox", side] for side in SIDES}}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    return table.replace_schema_metadata({"geo": json.dumps(geo)})


def written(table, **options):
    file = io.BytesIO()
    table = table if isinstance(table, pyarrow.Table) else pyarrow.table(table)
    pyarrow.parquet.write_table(table, file, **options)
    return file.getvalue()


def overture_place(key, lat, lon, name, category=None, **others):
    return {
        "id": key,
        "geometry": point(lat, lon),
        "bbox": dict(zip(SIDES, (lon, lat, lon, lat), strict=True)),
        "sources": [{"dataset": "meta", "license": "CDLA-Permissive-2.0", "confidence": 0.77}],
        "names": {"primary": name},
        "categories": {"primary": category},
    } | others


def overture(places, **options):
    table = pyarrow.Table.from_pylist(places, schema=OVERTURE)
    return written(described(table, covering=True), **options)


def random_type(rng, depth=0):
    """A type for a column, and a function that gives a value of it."""
    plain = [
        (pyarrow.bool_(), lambda: rng.random() < 0.5),
        (pyarrow.int32(), lambda: rng.randrange(-(2**31), 2**31) >> rng.randrange(32)),
        (pyarrow.int64(), lambda: rng.randrange(-(2**63), 2**63) >> rng.randrange(64)),
        (pyarrow.uint64(), lambda: rng.randrange(2**64)),
        (pyarrow.float32(), lambda: rng.uniform(-1, 1) * 10.0 ** rng.randrange(-12, 12)),
        (REAL, lambda: rng.uniform(-1, 1) * 10.0 ** rng.randrange(-25, 25)),
        (REAL, lambda: round(rng.uniform(-180, 180), rng.randrange(9))),
        (TEXT, lambda: "".join(rng.choices('ab"\\\n é東', k=rng.randrange(6)))),
        (pyarrow.date32(), lambda: rng.randrange(-100_000, 100_000)),
        (pyarrow.timestamp("us", "UTC"), lambda: rng.randrange(-(10**15), 10**15)),
        (pyarrow.time32("ms"), lambda: rng.randrange(86_400_000)),
        (pyarrow.binary(3), lambda: rng.randbytes(3)),
    ]
    shape = rng.choice(["plain", "plain", "list", "struct", "map"]) if depth < 3 else "plain"
    if shape == "plain":
        kind, make = rng.choice(plain)
    else:
        (first, one), (second, other) = random_type(rng, depth + 1), random_type(rng, depth + 1)
        kind, make = {
            "list": (pyarrow.list_(first), lambda: [one() for _ in range(rng.randrange(4))]),
            "struct": (struct_of(a=first, b=second), lambda: {"a": one(), "b": other()}),
            "map": (
                pyarrow.map_(TEXT, first),
                lambda: [(f"k{i}", one()) for i in range(rng.randrange(3))],
            ),
        }[shape]
    return kind, lambda: None if rng.random() < 0.2 else make()


def random_file(rng, rows=200, columns=6, codec=None):
    """Its columns are of any type, nested and encoded in any way."""
    arrays = {"lat": [rng.uniform(40, 50) for _ in range(rows)], "lon": [9.5] * rows}
    for number in range(columns):
        kind, make = random_type(rng)
        arrays[f"c{number}"] = pyarrow.array([make() for _ in range(rows)], kind)
    encodings = {
        "BOOLEAN": ["PLAIN", "RLE"],
        "INT32": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
        "INT64": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
        "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
        "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
    }
    leaves = pyarrow.parquet.ParquetFile(io.BytesIO(written(arrays))).schema
    chosen = {
        leaf.path: rng.choice(encodings.get(leaf.physical_type, ["PLAIN", "BYTE_STREAM_SPLIT"]))
        for leaf in leaves
    }
    return written(
        arrays,
        compression=codec or rng.choice(["none", "snappy", "gzip", "zstd", "lz4"]),
        data_page_version=rng.choice(["1.0", "2.0"]),
        data_page_size=rng.choice([64, 1 << 20]),
        write_batch_size=rng.choice([7, 1024]),
        row_group_size=rng.choice([rows // 3 + 1, rows]),
        write_page_checksum=rng.random() < 0.3 and not codec,
        store_schema=False,
        **rng.choice([{}, {"use_dictionary": False, "column_encoding": chosen}]),
    )
