"""Several datasets answer as one that has all of their places."""

import subprocess

import pytest

from support import pbf, synthetic
from support.asking import SPOTS, read_questions
from support.client import ids
from support.county import spot
from support.extracts import real_extract
from support.workbooks import records


def without_dataset(page):
    for feature in page["features"]:
        feature["properties"].pop("dataset", None)
    return page["features"]


def test_an_object_that_is_in_both_comes_once(service, rng):
    nodes = sorted(synthetic.world(rng, 3000), key=lambda node: node.id)
    for name, some in (("west", nodes[:2000]), ("east", nodes[1200:]), ("all", nodes)):
        service.load(pbf.extract(some), name)
    assert service.groups("amenity", dataset="west,east") == service.groups(
        "amenity", dataset="all"
    )
    for node in rng.sample(nodes, 10):
        asked = {"lat": node.lat, "lon": node.lon, "radius": "300km"}
        assert service.count(dataset="east,west", **asked) == service.count(dataset="all", **asked)
        joined, whole = (
            service.pages(dataset=name, limit=97, **asked) for name in ("west,east", "all")
        )
        assert list(map(without_dataset, joined)) == list(map(without_dataset, whole))


def test_rows_that_tie_are_all_given_and_name_their_datasets(service):
    for name in "abc":
        service.load(b"name,lat,lon\nA,47,9\nB,47,9\n", name)
    pages = service.pages(47, 9, dataset="a,b,c", limit=2)
    found = [
        (each["id"], each["properties"]["dataset"]) for page in pages for each in page["features"]
    ]
    assert found == [(number, name) for number in "12" for name in "abc"]
    assert pages[0]["dataset"] == "a,b,c"
    rows = records(service.get("/near", lat=47, lon=9, dataset="c,a", f="csv"))
    assert [row["dataset"] for row in rows] == list("caca")
    assert "twice" in service.get("/count", dataset="a,a").problem(400)
    assert "at most 16" in service.get("/count", dataset=",".join("a" * 17)).problem(400)
    assert "several" in service.get("/categories", dataset="a,b").problem(400)
    service.get("/count", dataset="a,absent").problem(404)


def test_an_extract_tells_where_the_rows_of_a_table_are(service, county):
    rows = [f"Kiosk,{lat},{lon}" for lat, lon in (spot(50, 150), spot(150, 150))]
    service.load("\n".join(["name,lat,lon", *rows]).encode(), "shops")
    found = service.search("Kiosk in Eastby", dataset="shops,sample")["features"][0]
    assert (found["id"], found["properties"]["dataset"]) == ("2", "shops")
    assert found["properties"]["address"]["city"] == "Eastby"
    within = {"dataset": "shops,sample", "within": county.named["Westby"], "q": "kiosk"}
    assert ids(service.near(47, 9, **within)) == ["1"]
    groups = service.groups("boundaries:8", dataset="shops,sample", q="kiosk")
    assert groups == (2, [("Eastby", 1), ("Westby", 1)])


@pytest.mark.parametrize("pair", [("monaco-2023", "munich-2020"), ("porto-2020", "helsinki-2019")])
def test_two_real_extracts_answer_as_one_import_of_both(pair, serve, waypost, data, tmp_path, rng):
    files = [real_extract(f"{name}.osm.pbf") for name in pair]
    subprocess.run(["osmium", "merge", *files, "-o", tmp_path / "both.osm.pbf"], check=True)
    for name, path in zip(("a", "b", "both"), (*files, tmp_path / "both.osm.pbf"), strict=True):
        waypost.import_file(path, data, "--objects", "all", "--dataset", name)
    service = serve()

    def assert_same(path, **asked):
        joined, whole = (
            service.get(path, dataset=name, **asked).json() for name in ("a,b", "both")
        )
        assert without_dataset(joined) == without_dataset(whole), asked

    for name in pair:
        for _ in range(20):
            lat, lon = (degrees + rng.uniform(-0.005, 0.005) for degrees in SPOTS[name])
            assert_same("/near", lat=lat, lon=lon, category="food")
            assert_same("/reverse", lat=lat, lon=lon)
    for question in (each for each in read_questions("tuning") if each["extract"] in pair):
        lat, lon = SPOTS[question["extract"]]
        assert_same("/search", q=question["q"], lang=question["lang"], lat=lat, lon=lon, limit=1)
    assert service.groups("shop", dataset="a,b") == service.groups("shop", dataset="both")


def test_rows_of_two_tables_that_share_a_number_are_two_places(service):
    for name, lon in (("a", 9), ("b", 9.0001)):
        service.load(f"name,amenity,lat,lon\nBank {name},atm,47,{lon}\n".encode(), name)
    found = service.search("atm", dataset="a,b", lat=47, lon=9)["features"]
    assert [feature["properties"]["dataset"] for feature in found] == ["a", "b"]
