"""Files that are odd but right."""

import pytest

from support import oracle, pbf, synthetic
from support.client import ids, names
from support.pbf import Block, Node


@pytest.mark.parametrize(
    "options",
    [{"codec": codec} for codec in pbf.CODECS]
    + [{"dense": False}, {"metadata": False}, {"dense": False, "metadata": False}]
    + [{"packed": False}, {"dense": False, "packed": False}],
    ids=str,
)
def test_every_encoding_gives_the_same_places(options, service, data, rng):
    nodes = synthetic.world(rng, 1200)
    service.load(pbf.extract(nodes, **options))
    assert data.places() == oracle.places_of(nodes)


@pytest.mark.parametrize(
    ("lat", "lon"),
    [("26.1234567", "-80.7654321"), ("-0.0000001", "179.9999999"), ("-89.9999999", "0.0000001")],
)
def test_seven_decimals_survive(lat, lon, service, data):
    nodes = [Node(1, float(lat), float(lon))]
    service.load(pbf.extract(nodes))
    reply = service.get("/near", lat=0, lon=0)
    assert f"[{lon},{lat}]" in reply.body.decode().replace(" ", "")
    assert data.places() == oracle.places_of(nodes)
    assert service.datasets()["sample"]["bbox"] == [float(lon), float(lat)] * 2


def test_a_header_alone_is_an_empty_dataset(serve):
    service = serve()
    assert service.load(pbf.header())["counts"]["places"] == 0
    assert ids(service.near(0, 0)) == []
    service.stop()
    assert serve().count() == 0


@pytest.mark.parametrize("dense", [True, False])
def test_extreme_ids_are_exact_and_cost_no_memory(dense, service, data):
    service.load(pbf.extract([Node(i, 1, 1) for i in (3, 1, 2)]))
    peak_with_small_ids = service.peak_memory_bytes()

    service.load(pbf.extract([Node(i, 1, 1) for i in (2**53 + 1, -1, 2**32)], dense=dense))
    assert ids(service.near(1, 1)) == ["n-1", "n4294967296", "n9007199254740993"]
    assert [place.id for place in data.places()] == [-1, 2**32, 2**53 + 1]
    # Even one bit for each id up to 2^32 would take 512 MiB.
    assert service.peak_memory_bytes() - peak_with_small_ids < 256 << 20


def test_the_order_of_a_file_does_not_matter(service, data):
    one, two, three = synthetic.street(3)
    way = Block().way(1, [1, 2, 3], {"highway": "path"}).encode()
    service.load(pbf.extract([one, two, three]), "ordered")

    job = service.load(pbf.header() + way + Block().dense([three, one, two]).encode(), "shuffled")
    assert job["counts"]["skipped"]["not_nodes"] == 1
    assert data.places("shuffled") == oracle.places_of([one, two, three])
    assert data.part_bytes("shuffled") == data.part_bytes("ordered")


def test_a_block_may_hold_several_groups(service, data):
    nodes = synthetic.street(6)
    block = Block().dense(nodes[:2]).way(1, [1, 2], {}).plain(nodes[2:4]).dense(nodes[4:])
    service.load(pbf.header() + block.encode())
    assert data.places() == oracle.places_of(nodes)


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("layout", [{}, {"per_block": 1}, {"dense": False}], ids=str)
def test_only_the_newest_version_counts(layout, newest_first, service, data):
    renamed = [Node(1, 47, 9, {"name": "Old"}), Node(1, 47, 9, {"name": "New"}, version=2)]
    moved = [Node(2, 47, 9), Node(2, 47.9, 9, version=2)]
    stripped = [Node(3, 47, 9), Node(3, 47, 9, {}, version=2)]
    nodes = renamed + moved + stripped

    job = service.load(pbf.extract(nodes[::-1] if newest_first else nodes, **layout))
    assert data.places() == oracle.places_of([renamed[1], moved[1]])
    assert names(service.near(47, 9, radius="50km")) == ["New"]
    assert job["counts"]["read"] == 6
    assert job["counts"]["skipped"]["superseded"] == 3


def test_duplicates_are_found_across_spilled_runs(serve, data, rng):
    old = synthetic.world(rng, 20_000)
    new = [Node(node.id, 1, 1, {"moved": "yes"}, version=2) for node in old[::100]]
    serve("--memory", "1M").load(pbf.extract(old + new))
    assert data.places() == oracle.places_of({node.id: node for node in old + new}.values())


@pytest.mark.parametrize("dense", [True, False])
def test_granularity_and_offsets_apply(dense, service):
    scale = {"granularity": 1000, "lat_offset": 10**9, "lon_offset": 2 * 10**9}
    service.load(pbf.extract([Node(1, 1.5, 2.25)], dense=dense, **scale))
    assert service.near(0, 0)["features"][0]["geometry"]["coordinates"] == [2.25, 1.5]


def test_skipped_nodes_are_counted_by_reason(service):
    # In 32 bits the last longitude would wrap around to a valid one.
    outside = [Node(3, 90.0000001, 0), Node(4, 0, -180.0000001), Node(5, 0, 430)]
    counts = service.load(pbf.extract([Node(1, 90, 180), Node(2, 0, 0, {}), *outside]))["counts"]
    reasons = {reason: count for reason, count in counts["skipped"].items() if count}
    assert reasons == {"untagged": 1, "outside_globe": 3}
    assert ids(service.near(0, 0)) == ["n1"]


def test_dense_nodes_may_lack_the_tag_column(service):
    block = Block().dense([Node(1, 0, 0, {}), Node(2, 0, 0, {})], keys_vals=[])
    counts = service.load(pbf.header() + block.encode())["counts"]
    assert (counts["places"], counts["skipped"]["untagged"]) == (0, 2)


def test_unknown_blob_types_are_passed_over(service):
    content = pbf.extract([Node(1, 0, 0)]) + pbf.compressed("Index", b"anything")
    assert service.load(content + Block().dense([Node(2, 0, 0)]).encode())["counts"]["places"] == 2


def test_only_a_file_that_says_it_is_sorted_is_left_at_its_first_way(service):
    undecodable = pbf.frame("OSMData", pbf.number_field(2, 99) + pbf.bytes_field(3, b"not zlib"))
    body = Block().dense(synthetic.street(2)).encode() + Block().way(1, [1, 2], {}).encode()
    body += undecodable

    assert service.load(pbf.header(optional=[pbf.SORTED]) + body)["counts"]["places"] == 2
    assert service.finish(service.submit(pbf.header() + body))["state"] == "failed"
