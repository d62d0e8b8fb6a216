"""What an export leaves in real Hive. Each export costs two Tez jobs, so most need --slow."""

import io

import pyarrow
import pyarrow.orc
import pytest

from support import exporting, hadoop_files, synthetic
from support.exporting import HOSTILE_NAMES, NOT_TABLE_NAMES, Exports, load_nodes
from support.hive_exports import HiveTable
from support.pbf import Node

pytestmark = pytest.mark.slow

CODECS = {
    "orc": ["none", "deflate", "snappy", "zstd", "lzo"],
    "parquet": ["none", "gzip", "snappy", "zstd"],
    "avro": ["none", "deflate", "bzip2", "snappy", "zstd"],
    "sequencefile": ["none", "deflate", "bzip2", "snappy"],
    "text": ["none", "deflate", "gzip", "bzip2", "snappy"],
}
ALL_CODECS = ["none", "deflate", "gzip", "bzip2", "snappy", "zstd", "lzo"]
QUICK_PAIR = ("text", "bzip2")
PAIRS = [
    pytest.param(*pair, marks=() if pair == QUICK_PAIR else pytest.mark.slow)
    for pair in ((name, codec) for name, codecs in CODECS.items() for codec in codecs)
]


@pytest.fixture
def exports(serve_cluster):
    return Exports(serve_cluster(), "hive")


@pytest.fixture
def table(hive, hdfs):
    return HiveTable(hive, hdfs)


@pytest.mark.parametrize(("file_format", "codec"), PAIRS)
def test_each_pair_gives_every_place_back_whole(file_format, codec, exports, table):
    places = exporting.load_awkward(exports.service)
    job = exports.done(format=file_format, codec=codec)
    assert job["counts"]["places"] == len(places)
    assert table.places() == places

    files = [hadoop_files.read(file_format, *file) for file in table.files().items()]
    assert {found for found, _ in files} == {codec}
    assert sorted(i for _, ids in files for i in ids) == sorted(place.id for place in places)
    assert table.leftovers() == set()


def typed_rows(hive):
    return sorted(hive.run(f"SELECT id, `{'`, `'.join(exporting.TYPED_COLUMNS)}` FROM places"))


def test_a_table_of_points_becomes_typed_orc(exports, table, hive):
    exports.service.load(exporting.TYPED_TABLE)
    job = exports.done(columns=exporting.TYPES, codec="zstd")
    exporting.assert_reports_the_bad_values(job)
    assert job["export"] == {"to": "hive", "table": "places"}
    assert typed_rows(hive) == exporting.TYPED_ROWS

    (content,) = table.files().values()
    file = pyarrow.orc.ORCFile(io.BytesIO(content))
    typed = file.read(["id", *exporting.TYPED_COLUMNS])
    types = ["int64", "int32", "int64", "double", "bool", "date32[day]", "string"]
    assert (file.compression, list(map(str, typed.schema.types))) == ("ZSTD", types)
    assert file.schema.field("tags").type == pyarrow.map_(pyarrow.string(), pyarrow.string())
    assert sorted(tuple(row.values()) for row in typed.to_pylist()) == exporting.TYPED_ROWS


@pytest.mark.parametrize("file_format", ["parquet", "avro", "sequencefile"])
def test_other_formats_keep_the_types(file_format, exports, hive):
    exports.service.load(exporting.TYPED_TABLE)
    exports.done(columns=exporting.TYPES, format=file_format)
    assert typed_rows(hive) == exporting.TYPED_ROWS


def test_buckets_answer_tablesample(exports, table, hive):
    places = load_nodes(exports.service, synthetic.street(200))
    exports.done(buckets=4)
    files = table.files()
    buckets = [sorted(hadoop_files.read("orc", path, files[path])[1]) for path in sorted(files)]
    assert len(buckets) == 4
    assert sorted(i for ids in buckets for i in ids) == [place.id for place in places]
    for number, ids in enumerate(buckets, start=1):
        sample = hive.run(f"SELECT id FROM places TABLESAMPLE (BUCKET {number} OUT OF 4 ON id)")
        assert sorted(i for (i,) in sample) == ids != []


def test_partitions_by_kind_with_buckets(exports, table):
    places = exporting.load_awkward(exports.service)
    exports.done(partition_by="kind", buckets=2)
    assert table.places() == places
    assert set(table.folder().entries()) == {"kind=node", "kind=way", "kind=relation"}


def test_partitions_by_a_column_keep_awkward_values(exports, table, hive):
    values = ["Turku", "a/b=c", "../x", "O'Brien 100%", "東京", "", None]
    nodes = [Node(i, 1, 2, {"shop": "kiosk"}) for i in range(len(values))]
    for node, value in zip(nodes, values, strict=True):
        node.tags |= {} if value is None else {"addr:city": value}
    places = load_nodes(exports.service, nodes)
    exports.done(columns={"order": {"tag": "addr:city", "type": "string"}}, partition_by="order")

    assert table.places() == places
    default = "__HIVE_DEFAULT_PARTITION__"
    expected = [(i, value or default) for i, value in enumerate(values)]
    assert sorted(hive.run("SELECT id, `order` FROM places")) == expected
    assert len(table.folder().entries()) == len(values) - 1


def test_a_row_with_no_tags_and_then_no_rows(exports, table):
    places = exporting.load_bare_rows(exports.service)
    exports.done()
    assert table.places() == places
    assert exports.done(tag="absent", replace=True)["counts"]["places"] == 0
    assert (table.places(), table.leftovers()) == ([], set())


def test_more_rows_than_one_staged_file_holds(exports, table):
    notes = {i: f"{i:05}" * 10_000 for i in range(1, 801)}
    lines = ["lat,lon,note", *(f"1,2,{note}" for note in notes.values())]
    exports.service.load("\n".join(lines).encode())
    exports.done(codec="zstd")
    files = [pyarrow.orc.read_table(io.BytesIO(content)) for content in table.files().values()]
    rows = pyarrow.concat_tables(files).to_pylist()
    assert sorted((row["id"], dict(row["tags"])["note"]) for row in rows) == list(notes.items())


def test_what_is_refused_leaves_nothing(exports, table, hive):
    load_nodes(exports.service, [Node(i, 1, 2, {"ref": str(i)}) for i in range(1001)])
    tables = hive.tables()

    def refusal(**members):
        return exports.request(**members).problem(400)

    for name in HOSTILE_NAMES + NOT_TABLE_NAMES + ["other.places"]:
        assert "table" in refusal(table=name), name
    for name in HOSTILE_NAMES:
        assert "column" in refusal(columns={name: "int"}), name
    for name in [*HOSTILE_NAMES, "absent", "tags", 1]:
        assert "partition_by" in refusal(partition_by=name, columns={"ref": "int"}), name
    for buckets in (0, 257, -1, 1.5, "4; drop table x"):
        assert "buckets" in refusal(buckets=buckets), buckets
    assert "format" in refusal(format="csv")
    assert "mode" in refusal(mode="upsert")
    for file_format, accepted in CODECS.items():
        for codec in {*ALL_CODECS, "xz"} - set(accepted):
            assert "codec" in refusal(format=file_format, codec=codec), (file_format, codec)
    assert "dataset" in exports.request(table="sample", replace=True).problem(409)
    assert len(exports.service.jobs()) == 1

    assert "partition" in exports.failure(partition_by="ref", columns={"ref": "int"})
    assert (hive.tables(), table.leftovers()) == (tables, set())
