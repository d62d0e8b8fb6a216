"""Hive's answers against the local index's and a scan of every place."""

import json
import math

import pytest

from support import oracle, pbf, synthetic, texts
from support.client import ids, names
from support.comparison import assert_answers_like_a_scan
from support.engines import ENGINES, Engine
from support.pbf import Node


def assert_engines_agree(service, places, **query):
    """Returns how many places match."""
    hive, local = (Engine(service, name) for name in ENGINES)
    assert_answers_like_a_scan(local, places, **query)
    return assert_answers_like_a_scan(hive, places, **query)


def on_one_spot(all_names):
    tags = ({"shop": "kiosk"} | ({} if name is None else {"name": name}) for name in all_names)
    return [Node(i, 0, 0, each) for i, each in enumerate(tags, start=1)]


@pytest.fixture
def world(serve_cluster, sample):
    service = serve_cluster(*sample.flags)
    service.load(sample.path.read_bytes())
    return service


@pytest.mark.parametrize("per_region", [3, pytest.param(30, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_random_queries_equal_a_scan_on_both_engines(per_region, world, sample, rng):
    queries = [
        synthetic.random_query(rng, region, filtered=turn % 3 > 0)
        for region in synthetic.REGIONS
        for turn in range(per_region)
    ]
    matches = [assert_engines_agree(world, sample.places, **query) for query in queries]
    assert any(matches), "no query found anything, so nothing was compared"


def test_each_kind_of_filter_and_each_edge_of_the_map(world, sample):
    town = {"lat": 47.02, "lon": 9.53}
    for query in [
        town | {"tag": ["cuisine=kebab"]},
        town | {"tag": ["cuisine=pizza;kebab"]},
        town | {"tag": ["amenity=cafe,bar", "name:fi"]},
        town | {"q": "ORSTED"},
        town | {"bbox": "179.8,-17.1,-179.8,-16.7"},
        {"lat": 90, "lon": 0, "radius": 30_000},
        {"lat": -17, "lon": -180, "radius": 30_000},
        {"lat": -47.02, "lon": -170.47, "radius": 50_000_000},
    ]:
        expected = [place.feature_id for _, place in oracle.nearest(sample.places, **query)]
        assert expected, query
        assert ids(Engine(world, "hive").near(limit=40, **query)) == expected[:40], query


@pytest.mark.slow
def test_impyla_finds_the_same_places_in_the_view(world, sample, hive):
    assert hive.value("SELECT count(*) FROM sample") == len(sample.places)
    assert Engine(world, "hive").count() == len(sample.places)
    rows = hive.run("SELECT kind, id, lat, lon, tags FROM sample")
    places = (oracle.Place(*row[:4], json.loads(row[4])) for row in rows)
    assert sorted(places, key=oracle.by_identity) == sample.places


def test_hive_is_the_default_engine_unless_a_flag_says_otherwise(world, serve_cluster):
    assert world.near(47, 9.5)["engine"] == "hive"
    world.stop()
    assert serve_cluster("--engine", "local").near(47, 9.5)["engine"] == "local"


def test_hive_is_refused_where_there_is_none(service):
    service.load(pbf.extract(synthetic.street(1)))
    assert "--hive" in service.get("/near", lat=47, lon=9, engine="hive").problem(400)


def test_awkward_text_comes_back_whole(serve_cluster, hive):
    kept = [texts.CONTROL_CHARACTERS, texts.EMOJI, texts.MARKUP]
    kept += texts.NEARLY_NULL + texts.QUERY_SYNTAX
    service = serve_cluster()
    service.load(pbf.extract(on_one_spot([*kept, *texts.REPAIRS])))
    expected = [*kept, *texts.REPAIRS.values()]
    expected_tags = [node.tags for node in on_one_spot(expected)]

    page = Engine(service, "hive").near(0, 0, limit=100)
    assert names(page) == expected
    assert [feature["properties"]["tags"] for feature in page["features"]] == expected_tags
    rows = sorted(hive.run("SELECT id, name, tags FROM sample"))
    assert [name for _, name, _ in rows] == expected
    assert [json.loads(tags) for _, _, tags in rows] == expected_tags


def test_query_syntax_is_only_text(serve_cluster):
    sought = [*texts.QUERY_SYNTAX, "C:\\Users\\201", "\\N", texts.EMOJI, "one\x01 end"]
    service = serve_cluster()
    service.load(pbf.extract(on_one_spot(sought + texts.QUERY_SYNTAX_DECOYS)))
    hive = Engine(service, "hive")
    for text in sought:
        expected = texts.having_words(text, sought + texts.QUERY_SYNTAX_DECOYS)
        assert text in names(hive.near(0, 0, q=text, limit=20)) == expected
        assert names(hive.near(0, 0, tag=f"name={text}")) == [text]


def test_a_null_bitmap_shorter_than_its_column(serve_cluster):
    """Hive ends the bitmap after the last NULL, which here is in the first of 20 rows."""
    written = [None, *(f"Kiosk {i}" for i in range(19))]
    service = serve_cluster()
    service.load(pbf.extract(on_one_spot(written)))
    assert names(Engine(service, "hive").near(0, 0, limit=20)) == written


def test_more_rows_than_one_fetch_holds(serve_cluster):
    """On a ring no box can leave a place out, so each page needs all 25,000 rows."""
    turns = (math.tau * i / 25_000 for i in range(25_000))
    points = ((round(math.sin(turn) / 100, 7), round(math.cos(turn) / 100, 7)) for turn in turns)
    nodes = [Node(i, *point) for i, point in enumerate(points, start=1)]
    service = serve_cluster()
    service.load(pbf.extract(nodes))

    by_hive, by_index = (Engine(service, name).pages(0, 0, limit=10_000) for name in ENGINES)
    assert {page["engine"] for page in by_hive} == {"hive"}
    assert [ids(page) for page in by_hive] == [ids(page) for page in by_index]
    assert sorted(int(i[1:]) for page in by_hive for i in ids(page)) == [n.id for n in nodes]
    assert Engine(service, "hive").count(lat=0, lon=0, radius=1200) == len(nodes)
