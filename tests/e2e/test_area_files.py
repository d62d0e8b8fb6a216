"""Ways and relations in files that are odd but right, in memory and spilled."""

from dataclasses import replace
from itertools import count

import pytest

from support import outlines, pbf
from support.outlines import MULTIPOLYGON, PARK, U_SHAPE, Drawing, at, square


@pytest.fixture(params=["512M", "1M"])
def load(request, waypost, data, write_file):
    def run(objects, dataset="sample", **layout):
        path = write_file(pbf.extract(objects, **layout))
        flags = ["--objects", "all", "--memory", request.param]
        counts = waypost.import_file(path, data, *flags, dataset=dataset)["counts"]
        assert counts["read"] == len(objects)
        assert counts["read"] == counts["places"] + sum(counts["skipped"].values())
        return counts

    return run


def with_locations(drawing):
    nodes = {node.id: node for node in drawing.nodes}
    return [
        replace(way, locations=[nodes.get(ref, pbf.unlocated(ref)) for ref in way.refs])
        for way in drawing.ways
    ]


def test_neither_order_nor_encoding_changes_the_bytes(load, data, rng):
    town = outlines.town(rng, 60)
    objects = town.objects()
    counts = load(objects, features=[pbf.SORTED])
    town.assert_placed(data.places())

    for name, order, layout in [
        ("undeclared", objects, {"per_block": 7}),
        ("ways_first", town.ways + town.nodes + town.relations, {}),
        ("backwards", objects[::-1], {"per_block": 50}),
        ("shuffled", rng.sample(objects, len(objects)), {}),
        ("plain", objects, {"dense": False, "packed": False, "metadata": False}),
    ]:
        assert load(order, name, **layout) == counts, name
        assert data.part_bytes(name) == data.part_bytes(), name


def test_one_block_may_hold_all_three_kinds(waypost, data, write_file, rng):
    town = outlines.town(rng, 6)
    block = pbf.Block().dense(town.nodes).ways(town.ways).relations(town.relations)
    content = pbf.header(optional=[pbf.SORTED]) + block.encode()
    waypost.import_file(write_file(content), data, "--objects", "all")
    town.assert_placed(data.places())


@pytest.mark.parametrize(
    "ids",
    [
        lambda: count(-1, -1),
        lambda: count(-100),
        lambda: count(2**53 + 1),
        lambda: count(5, 2**32),
        lambda: count(-(2**62), 2**54),
    ],
    ids=["negative", "across_zero", "beyond_doubles", "equal_in_32_bits", "whole_range"],
)
def test_extreme_ids_are_exact(ids, load, data, rng):
    town = outlines.town(rng, 30, ids=ids)
    assert load(town.objects(), per_block=40)["incomplete"] == 0
    town.assert_placed(data.places())


def test_memory_does_not_depend_on_ids(service, rng):
    def peak_after(ids):
        content = pbf.extract(outlines.town(rng, 30, ids=ids).objects())
        reply = service.request("POST", "/jobs", content, dataset="sample", objects="all")
        assert service.finish(reply.json(202))["counts"]["places"] == 60
        return service.peak_memory_bytes()

    with_small_ids = peak_after(lambda: count(1))
    assert peak_after(lambda: count(-(2**62), 2**54)) - with_small_ids < 128 << 20


@pytest.mark.parametrize("scale", [{}, {"granularity": 10, "lat_offset": 10**9}], ids=str)
def test_locations_on_ways_stand_in_for_nodes(scale, load, data, rng):
    town = outlines.town(rng, 60)
    load(town.objects(), "with_nodes")
    objects = [node for node in town.nodes if node.tags] + with_locations(town) + town.relations
    counts = load(objects, features=[pbf.SORTED, pbf.LOCATIONS_ON_WAYS], **scale)
    assert counts["incomplete"] == 0
    town.assert_placed(data.places())
    assert data.part_bytes() == data.part_bytes("with_nodes")


def test_an_unknown_location_on_a_way_is_a_missing_node(load, data):
    drawing = Drawing()
    drawing.area(at(square(0, 9))).refs.insert(2, 1000)
    drawing.way([1000, 1001], PARK)
    counts = load(with_locations(drawing), features=[pbf.LOCATIONS_ON_WAYS])
    assert (counts["incomplete"], counts["skipped"]["no_nodes"]) == (1, 1)
    drawing.assert_placed(data.places())


@pytest.mark.parametrize("order", ["adjacent", "appended", "newest_first"])
def test_only_the_newest_version_of_anything_counts(order, load, data):
    drawing = Drawing()
    renamed = drawing.area(at(U_SHAPE))
    redrawn = drawing.area(at(U_SHAPE))
    moved = drawing.area(at(U_SHAPE))
    promoted = drawing.area(at(U_SHAPE))
    demoted = drawing.ring(at(U_SHAPE))
    far = drawing.ring(at(square(0, 9), lat=48))
    lake = drawing.multipolygon(at(square(0, 9)), at(square(1, 8)))
    member = drawing.ways[-1]
    dissolved = drawing.relation([("way", far.id, "outer")], MULTIPOLYGON)
    newest = [replace(each, version=2) for each in drawing.objects()]
    older = [replace(node, lat=10) for node in drawing.nodes if node.id in moved.refs] + [
        replace(renamed, tags=PARK | {"name": "Old"}),
        replace(redrawn, refs=far.refs),
        replace(promoted, tags={}),
        replace(demoted, tags=PARK),
        replace(member, refs=far.refs),
        replace(lake, members=dissolved.members),
        replace(dissolved, tags=MULTIPOLYGON | PARK),
    ]
    kinds = [pbf.Node, pbf.Way, pbf.Relation]
    objects = {
        "adjacent": sorted(older + newest, key=lambda each: (kinds.index(type(each)), each.id)),
        "appended": older + newest,
        "newest_first": newest + older,
    }[order]

    counts = load(objects, per_block=3)
    drawing.assert_placed(data.places())
    assert [place.tags for place in data.places()] == [PARK] * 4 + [MULTIPOLYGON | PARK]
    assert (counts["skipped"]["superseded"], counts["incomplete"]) == (len(older), 0)
