"""OGC API Features, as its standard describes it."""

import json

import pytest
from shapely import box

from support import oracle, pbf, regions, synthetic
from support.client import ids, next_link

ITEMS = "/collections/sample/items"
CLASSES = "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/"


def link(document, relation):
    return next(entry for entry in document["links"] if entry["rel"] == relation)


def read_all(service, **parameters):
    pages = [service.get(ITEMS, **parameters).json()]
    while href := next_link(pages[-1]):
        assert len(pages) < 100, "the next links never end"
        pages.append(service.follow(href).json())
    found = [feature_id for page in pages for feature_id in ids(page)]
    for page in pages:
        assert page["numberReturned"] == len(page["features"])
        assert page.get("numberMatched", len(found)) == len(found)
    return found


@pytest.fixture
def street(service):
    service.load(pbf.extract(synthetic.street(30)))
    return service


def test_the_root_is_the_map_and_to_a_json_client_the_landing_page(service):
    for accept, form, expected in [
        ("*/*", {}, "text/html"),
        ("application/json", {}, "application/json"),
        ("text/html,*/*;q=0.8", {}, "text/html"),
        ("text/html", {"f": "json"}, "application/json"),
        ("*/*", {"f": "html"}, "text/html"),
    ]:
        reply = service.get("/", headers={"Accept": accept}, **form)
        assert (reply.status, reply.headers.get_content_type()) == (200, expected)


def test_links_lead_from_the_landing_page_to_a_feature(street):
    landing = street.get("/", headers={"Accept": "application/json"}).json()
    description = street.follow(link(landing, "service-desc")["href"])
    assert b"/collections" in description.body

    claimed = set(street.follow(link(landing, "conformance")["href"]).json()["conformsTo"])
    assert {CLASSES + "core", CLASSES + "geojson"} <= claimed
    assert {uri.rpartition("/")[2] for uri in claimed} - {"oas30", "core", "geojson"} == {
        "queryables",
        "filter",
        "features-filter",
        "cql2-text",
        "basic-cql2",
        "advanced-comparison-operators",
    }
    if CLASSES + "oas30" in claimed:
        assert description.json()["openapi"].startswith("3.0")
        assert link(landing, "service-doc")["type"] == "text/html"

    collections = street.follow(link(landing, "data")["href"]).json()
    assert link(collections, "self")["type"] == "application/json"
    [collection] = collections["collections"]
    assert collection["id"] == "sample"
    assert collection["extent"]["spatial"]["bbox"] == [[9, 47, 9, 47.029]]
    assert street.get("/collections/sample").json()["extent"] == collection["extent"]

    reply = street.follow(link(collection, "items")["href"])
    assert reply.headers.get_content_type() == "application/geo+json"
    page = reply.json()
    assert (page["numberReturned"], page["numberMatched"]) == (10, 30)
    assert link(page, "self")["type"] == link(page, "next")["type"] == "application/geo+json"

    item = street.get(f"{ITEMS}/{ids(page)[3]}").json()
    assert item.items() >= page["features"][3].items()
    assert street.follow(link(item, "self")["href"]).json()["id"] == item["id"]
    assert street.follow(link(item, "collection")["href"]).json()["id"] == "sample"


def test_each_next_keeps_the_box_and_the_filter(service):
    nodes = synthetic.street(700)
    for node in nodes[::2]:
        node.tags["amenity"] = "bar & grill"
    service.load(pbf.extract(nodes))
    expected = sorted(f"n{node.id}" for node in nodes[:500:2])
    assert len(expected) == 250
    text = "amenity = 'bar & grill'"
    for filters in (
        {"where": text},
        {"filter": text},
        {"filter": text, "filter-lang": "cql2-text"},
        {"tag": "amenity=bar & grill"},
    ):
        assert sorted(read_all(service, limit=100, bbox="8,47,10,47.499", **filters)) == expected


def test_items_come_in_stored_order_and_equal_a_scan(serve, rng):
    service = serve("--part-rows", 300)
    nodes = synthetic.world(rng, 1500)
    service.load(pbf.extract(nodes))
    places = oracle.places_of(nodes)
    order = read_all(service, limit=97)
    assert sorted(order) == sorted(place.feature_id for place in places)
    assert read_all(service, limit=10_000) == order

    for region in synthetic.REGIONS:
        query = synthetic.random_query(rng, region, filtered=True)
        filters = {name: query[name] for name in ("tag", "q", "bbox") if name in query}
        for asked in (filters, {"bbox": "179.8,-17.1,-179.8,-16.7"}):
            matches = {place.feature_id for place in oracle.matching(places, **asked)}
            assert read_all(service, limit=50, **asked) == [i for i in order if i in matches]
    for place in rng.sample(places, 30):
        item = service.get(f"{ITEMS}/{place.feature_id}").json()
        assert item["geometry"]["coordinates"] == [place.lon, place.lat]
        columns = item["properties"]
        assert json.loads(columns.pop("tags")) == place.tags
        del columns["category"]
        assert {"name", "amenity"} <= columns.keys()
        assert {key: None if v is None else str(v) for key, v in columns.items()} == {
            key: place.tags.get(key) for key in columns
        }


def test_heights_times_and_regions_are_understood(street):
    street.put_regions(regions.geojson([("A", box(8, 46, 10, 47.0015))])).json()
    assert sorted(read_all(street, within="zones/A")) == ["n1", "n2"]
    assert sorted(read_all(street, bbox="8,47,-100,10,47.001,100")) == ["n1", "n2"]
    instant = "2018-02-12T23:20:50Z"
    for moment in (
        instant,
        f"../{instant}",
        f"{instant}/..",
        f"{instant}/2019-01-01T00:00:00+02:00",
    ):
        assert len(read_all(street, datetime=moment)) == 30


def test_a_limit_above_the_maximum_is_the_maximum(service):
    service.load(pbf.extract(synthetic.street(10_001)))
    page = service.get(ITEMS, limit=50_000).json()
    assert len(ids(page)) == 10_000
    assert len(ids(service.follow(next_link(page)).json())) == 1


def test_bad_requests_name_their_fault(street):
    for name, value in [
        ("limit", "0"),
        ("limit", "many"),
        ("bbox", "1,2,3"),
        ("bbox", "1,2,3,4,5"),
        ("datetime", "yesterday"),
        ("datetime", "2018-13-45T00:00:00Z"),
        ("filter-lang", "cql2-json"),
        ("next", "?"),
        ("colour", "red"),
    ]:
        assert name in street.get(ITEMS, **{name: value}).problem(400)
    assert street.get(ITEMS, filter="name =").problem(400)
    for path in ("absent", "absent/items", "sample/items/n99", "sample/items/w1", "sample/items/1"):
        assert street.get(f"/collections/{path}").problem(404)


def test_items_are_found_by_any_id(service):
    node_ids = (-1, 4294967296, 9007199254740993)
    service.load(pbf.extract([pbf.Node(i, 47, 9) for i in node_ids]))
    for node_id in node_ids:
        assert service.get(f"{ITEMS}/n{node_id}").json()["id"] == f"n{node_id}"
    service.load(b"name,lat,lon\nFirst,1,2\nSecond,3,4\n", "rows")
    assert service.get("/collections/rows/items/2").json()["properties"]["name"] == "Second"
