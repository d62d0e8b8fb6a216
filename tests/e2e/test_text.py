"""Awkward text comes back as it went in."""

from support import geoparquet, oracle, pbf, texts
from support.client import ids, names
from support.pbf import Node


def named(all_names):
    """Nodes on one spot, so that answers keep their order."""
    return [
        Node(i, 0, 0, {"amenity": "cafe"} | ({} if name is None else {"name": name}))
        for i, name in enumerate(all_names, start=1)
    ]


def test_awkward_names_are_the_same_everywhere(service, data):
    written = [texts.CONTROL_CHARACTERS, texts.EMOJI, texts.MARKUP, *texts.NEARLY_NULL]
    nodes = named(written)
    assert service.load(pbf.extract(nodes))["counts"]["repaired_text"] == 0

    page = service.near(0, 0)
    assert names(page) == written
    assert [f["properties"]["tags"] for f in page["features"]] == [node.tags for node in nodes]
    assert [row["name"] for row in sorted(data.rows(), key=lambda row: row["id"])] == written
    assert geoparquet.places_by_duckdb(data.parts().values()) == oracle.places_of(nodes)


def test_awkward_keys_are_kept(service):
    tags = {texts.CONTROL_CHARACTERS: "1", "type": "2", "TYPE": "3", "id": "4", "\\": "5"}
    service.load(pbf.extract([Node(1, 0, 0, tags)]))
    assert service.near(0, 0)["features"][0]["properties"]["tags"] == tags
    assert service.datasets()["sample"]["places"] == 1


def test_broken_text_is_repaired_and_counted(service, data):
    job = service.load(pbf.extract(named([*texts.REPAIRS, texts.EMOJI])))
    expected = [*texts.REPAIRS.values(), texts.EMOJI]
    assert job["counts"]["repaired_text"] == len(texts.REPAIRS)
    assert names(service.near(0, 0)) == expected
    assert [place.tags["name"] for place in data.places()] == expected


def test_a_repeated_key_is_kept_once_and_counted(service, data):
    job = service.load(pbf.extract([Node(1, 0, 0, [("name", "A"), ("name", "B")])]))
    (row,) = data.rows()
    assert job["counts"]["repeated_keys"] == 1
    assert row["name"] in ("A", "B")
    assert row["tags"] == [("name", row["name"])]


def test_query_syntax_is_only_text(service):
    service.load(pbf.extract(named(texts.QUERY_SYNTAX + texts.QUERY_SYNTAX_DECOYS)))
    for text in texts.QUERY_SYNTAX:
        expected = texts.having_words(text, texts.QUERY_SYNTAX + texts.QUERY_SYNTAX_DECOYS)
        assert text in names(service.near(0, 0, q=text)) == expected
        assert names(service.near(0, 0, tag=f"name={text}")) == [text]


def test_a_search_does_not_run_from_one_name_into_the_next(service):
    tags = [{"name": "north", "brand": "gate"}, {"name": "gate"}, {"name": "Northgate"}]
    service.load(pbf.extract([Node(i, 0, 0, t) for i, t in enumerate(tags, start=1)]))
    assert ids(service.near(0, 0, q="northgate")) == ["n3"]
    assert ids(service.near(0, 0, q="gategate")) == []
