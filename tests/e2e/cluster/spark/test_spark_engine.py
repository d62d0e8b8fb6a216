"""Spark's answers against the local index's and a scan of every place."""

import json
import math

from support import filter_checks, oracle, pbf, synthetic, texts
from support.client import ids, names
from support.comparison import assert_answers_like_a_scan
from support.engines import ENGINES, Engine
from support.pbf import Node


def kiosks(all_names):
    """All on one spot, so that answers keep their order."""
    tags = ({"shop": "kiosk"} | ({} if name is None else {"name": name}) for name in all_names)
    return [Node(i, 0, 0, each) for i, each in enumerate(tags, start=1)]


def test_random_queries_equal_a_scan_on_both_engines(serve_cluster, sample, rng, hive):
    service = serve_cluster(*sample.flags)
    service.load(sample.path.read_bytes())
    assert hive.value("SELECT count(*) FROM sample") == len(sample.places)

    queries = [
        synthetic.random_query(rng, region, filtered=turn > 0)
        for region in synthetic.REGIONS
        for turn in range(4)
    ]
    town = {"lat": 47.02, "lon": 9.53, "limit": 40}
    queries += [town | {"tag": ["cuisine=kebab"]}, town | {"q": "ORSTED"}]
    queries += [town | {"bbox": "179.8,-17.1,-179.8,-16.7"}]
    for engine in (Engine(service, name) for name in ENGINES):
        matches = [assert_answers_like_a_scan(engine, sample.places, **query) for query in queries]
        assert all(matches[-3:])


def test_where_within_and_groups_are_the_same(serve_cluster, rng):
    service = serve_cluster()
    places = filter_checks.load_grid(service, rng)
    engines = [Engine(service, name) for name in ENGINES]
    filter_checks.assert_random_filters(engines, places, rng, 25)
    filter_checks.assert_within(engines, places)
    filter_checks.assert_groups(engines, places)


def test_awkward_text_comes_back_whole(serve_cluster, hive):
    """Spark prints a map without escaping it, so its keys and values are at risk too."""
    kept = [texts.CONTROL_CHARACTERS, texts.EMOJI, texts.MARKUP, '","x":"y', "=1+1"]
    kept += texts.NEARLY_NULL + texts.QUERY_SYNTAX
    keys = Node(99, 0, 0, {text: "key" for text in kept if text})
    service = serve_cluster()
    service.load(pbf.extract([*kiosks([*kept, *texts.REPAIRS]), keys]))
    expected = [*kiosks([*kept, *texts.REPAIRS.values()]), keys]

    by_spark, by_index = (Engine(service, name).near(0, 0, limit=100) for name in ENGINES)
    assert by_spark["features"] == by_index["features"]
    assert names(by_spark) == [node.tags.get("name") for node in expected]
    rows = hive.run("SELECT to_json(tags) FROM sample ORDER BY id")
    assert [json.loads(tags) for (tags,) in rows] == [node.tags for node in expected]
    groups = oracle.groups(oracle.places_of(expected), "name")
    assert Engine(service, "hive").groups("name") == (len(expected), groups)


def test_query_syntax_is_only_text(serve_cluster):
    sought = [*texts.QUERY_SYNTAX, "C:\\Users\\201", "\\N", texts.EMOJI, "one\x01 end"]
    service = serve_cluster()
    service.load(pbf.extract(kiosks(sought + texts.QUERY_SYNTAX_DECOYS)))
    spark = Engine(service, "hive")
    for text in sought:
        quoted = text.replace("'", "''")
        expected = texts.having_words(text, sought + texts.QUERY_SYNTAX_DECOYS)
        assert text in names(spark.near(0, 0, q=text, limit=20)) == expected
        for query in [{"tag": f"name={text}"}, {"where": f"name = '{quoted}'"}]:
            assert names(spark.near(0, 0, **query)) == [text], query


def test_more_rows_than_one_fetch_holds(serve_cluster):
    """On a ring no box can leave a place out."""
    turns = (math.tau * i / 25_000 for i in range(25_000))
    points = ((round(math.sin(turn) / 100, 7), round(math.cos(turn) / 100, 7)) for turn in turns)
    service = serve_cluster()
    service.load(pbf.extract([Node(i, *point) for i, point in enumerate(points, start=1)]))

    by_spark, by_index = (Engine(service, name).near(0, 0, limit=10_000) for name in ENGINES)
    assert ids(by_spark) == ids(by_index)
    assert Engine(service, "hive").count(lat=0, lon=0, radius=1200) == 25_000


def test_the_view_follows_the_version_and_deleting_drops_all(serve_cluster, hive):
    service = serve_cluster()
    for nodes in (synthetic.street(2), []):
        service.load(pbf.extract(nodes), force="true")
        assert hive.run("SELECT id FROM sample ORDER BY id") == [(node.id,) for node in nodes]
        assert ids(Engine(service, "hive").near(47, 9)) == [f"n{node.id}" for node in nodes]

    assert service.delete("/datasets/sample").status in (200, 204)
    assert hive.tables() == set()
