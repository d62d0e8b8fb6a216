"""Streets and boundaries, and what they answer: `within`, `by=boundaries:` and /reverse."""

import shutil

from support import pbf, synthetic
from support.client import ids, names
from support.county import County, spot


def test_layers_are_counted_and_listed_beside_the_places(service):
    counts = County().load(service)["counts"]
    assert [counts[name] for name in ("places", "streets", "boundaries", "incomplete")] == [
        12,
        1,
        4,
        1,
    ]
    assert counts["read"] == counts["places"] + sum(counts["skipped"].values())
    assert [service.datasets()["sample"][name] for name in ("places", "streets", "boundaries")] == [
        12,
        1,
        4,
    ]
    collections = service.get("/collections").json()["collections"]
    assert [c["id"] for c in collections] == ["sample", "sample__streets", "sample__boundaries"]
    assert service.rows("SELECT name FROM sample__streets") == [["Long Road"]]


def test_a_layer_gives_shapes_by_default(service, county):
    [street] = service.near(*spot(150, 56), layer="streets")["features"]
    assert (street["geometry"]["type"], round(street["properties"]["distance_m"])) == (
        "LineString",
        11,
    )
    assert names(service.near(*spot(150, 56), layer="boundaries", radius=0)) == ["Eastby", "Land"]
    item = service.get(f"/collections/sample__boundaries/items/{county.named['Land']}").json()
    assert item["geometry"]["type"] == "Polygon"
    page = service.get("/collections/sample__boundaries/items", limit=3).json()
    assert len(ids(page) + ids(service.follow(page["links"][0]["href"]).json())) == 4


def test_layers_are_rebuilt_from_the_store(service, county, data, serve):
    before = service.near(47, 9, layer="boundaries")["features"]
    service.stop()
    shutil.rmtree(data.path / "index")
    assert serve().near(47, 9, layer="boundaries")["features"] == before


def test_a_dataset_without_layers_says_how_to_get_them(service):
    service.load(pbf.extract(synthetic.street(3)))
    assert "objects=all" in service.get("/count", layer="streets").problem(400)
    assert "objects=all" in service.get("/count", by="boundaries:8").problem(400)
    assert "objects=all" in service.get("/collections/sample__streets").problem(404)
    assert "places, streets or boundaries" in service.get("/count", layer="roads").problem(400)
    assert service.get("/reverse", lat=47, lon=9).json()["features"] == []


def test_within_takes_a_boundary_or_a_place(service, county):
    assert set(names(service.near(47, 9, within=county.named["Eastby"]))) == {
        "Chemist",
        "Pizza",
        "Ring",
    }
    assert service.count(within=county.named["Mall"], category="food") == 1
    for name, word in (("Cutby", "cut"), ("Long Road", "line"), ("Lamp", "point")):
        assert word in service.get("/count", within=county.named[name]).problem(400)
    assert "r777" in service.get("/count", within="r777").problem(404)


def test_counts_by_boundary_list_the_cut_ones_apart(service, county):
    answer = service.get("/count", by="boundaries:8").json()
    assert answer["count"] == 12
    assert answer["groups"] == [
        {"value": name, "id": county.named[name], "count": count}
        for name, count in (("Westby", 8), ("Eastby", 3))
    ]
    assert answer["cut"] == [{"id": county.named["Cutby"], "value": "Cutby"}]
    assert service.get("/count", by="boundaries:2", f="csv").csv() == [
        ["value", "count", "id"],
        ["Land", "12", county.named["Land"]],
    ]
    assert "admin_level" in service.get("/count", by="boundaries:town").problem(400)


def test_reverse_gives_an_address_or_a_street_or_a_boundary(service, county):
    def ask(east, north):
        lat, lon = spot(east, north)
        reply = service.get("/reverse", lat=lat, lon=lon).json()
        return reply, reply["features"] and reply["features"][0]["properties"]

    land = {"country": "Land", "countrycode": "LI"}
    reply, house = ask(51, 54)
    assert (ids(reply), house["label"], round(house["distance_m"])) == (
        [county.named["house"]],
        "Long Road 7;9, Westby, Land",
        22,
    )
    assert house["address"] == land | {
        "housenumber": "7;9",
        "street": "Long Road",
        "city": "Westby",
    }
    assert reply["boundaries"] == [
        {"id": county.named[name], "name": name, "admin_level": level}
        for name, level in (("Westby", 8), ("Land", 2))
    ]
    assert ask(150, 100)[1]["address"] == land | {"street": "Long Road", "city": "Eastby"}
    assert ask(150, 190)[1]["label"] == "Eastby, Land"
    assert ask(350, 350)[1]["address"] == land | {"city": "Farby"}
    assert ids(ask(5000, 5000)[0]) == []
    assert "lat and lon" in service.get("/reverse").problem(400)
