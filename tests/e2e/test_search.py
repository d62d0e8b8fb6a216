"""/search and the filter `q` find what people mean."""

import pytest

from support import extracts, oracle, pbf
from support.client import distances, ids, names
from support.county import County, spot
from support.outlines import Drawing, at, square

FOUND_BY_BOTH = [
    ({"name": "Paddy's Bar"}, ["paddys bar"]),
    ({"name": "L\u2019Atelier"}, ["l'atelier"]),
    ({"name": "Saint-Exupéry Books"}, ["saint exupery"]),
    ({"name": "St. Olav"}, ["st olav"]),
    ({"name": "Blue Door"}, ["blue door ", "door blue"]),
    ({"name": "Ħanut tal-Ħobż"}, ["hanut tal hobz"]),
    ({"name": "مَطْعَم"}, ["مطعم"]),
    ({"name": "שָׁלוֹם"}, ["שלום"]),
    ({"name": "ラーメン"}, ["らーめん", "メン"]),
    ({"name": "東京国立博物館"}, ["国立博物", "館", "博物館 東京"]),
    ({"name": "ร้านกาแฟดอยช้าง"}, ["ดอยช้าง"]),
    (
        {"name": "Museum of Modern Craft", "short_name": "MMC", "old_name": "Guild Hall"},
        ["mmc", "guild hall"],
    ),
    ({"amenity": "atm", "operator": "Northbank"}, ["northbank"]),
    ({"name": "Mill Cafe", "name:etymology": "Ada Lovelace", "name:pt-BR": "Moinho"}, ["moinho"]),
]
FOUND_BY_SEARCH = [
    (
        {"name": "Quicksilver Studio"},
        [
            "quicksilv",
            "quicksilverstudio",
            "quick silver studio",
            "quikcsilvr studio",
            "stuido quicksilver",
        ],
    ),
    ({"name": "Ox and Owl"}, ["ox adn owl", "oxandowl"]),
    ({"name": "Saint Mary Avenue"}, ["St Mary Ave"]),
    ({"name": "Elm Rd"}, ["elm road"]),
    ({"name": "Hauptstraße"}, ["Haupt Strasse", "Hauptstr.", "haupt str"]),
    ({"name": "Seestr."}, ["Seestrasse"]),
    (
        {"name": "Harbour Branch", "brand": "Fizzco", "alt_name": "Quayside;Old Dock"},
        ["fizzco harbour", "old dock"],
    ),
]


def load_nodes(service, all_tags):
    service.load(
        pbf.extract([pbf.Node(i, 47, 9 + i / 100, tags) for i, tags in enumerate(all_tags, 1)])
    )


def labels(reply):
    return [feature["properties"]["label"] for feature in reply["features"]]


def test_names_are_found_as_people_type_them(service):
    cases = FOUND_BY_BOTH + FOUND_BY_SEARCH
    load_nodes(service, [tags for tags, _ in cases])
    for number, (_, typed) in enumerate(cases, 1):
        for text in typed:
            assert ids(service.search(text))[:1] == [f"n{number}"], text
            if number <= len(FOUND_BY_BOTH):
                assert ids(service.near(47, 9, q=text)) == [f"n{number}"], text
    assert ids(service.search("lovelace")) == ids(service.near(47, 9, q="lovelace")) == []


def test_slips_are_forgiven_only_in_long_enough_words(service):
    load_nodes(service, [{"name": name} for name in ("Zorg", "Quill", "Wanderlust")])
    assert [
        names(service.search(text))
        for text in ("zarg", "quilk", "qaalk", "wenderlost", "wendarlost")
    ] == [[], ["Quill"], [], ["Wanderlust"], []]


@pytest.mark.parametrize("path", ["/search", "/count"])
def test_a_text_with_no_word_or_too_many_is_refused(path, service, county):
    for text in ("", " ", "?!", "a" * 201, "a " * 25):
        assert service.get(path, q=text).problem(400).startswith("q: ")


def test_other_mistakes_are_named(service, county):
    for name, value in (("limit", 51), ("lang", "../en"), ("lat", 47)):
        assert service.get("/search", q="mall", **{name: value}).problem(400)
    assert "q: give" in service.get("/search").problem(400)


def test_an_address_is_found_in_either_order_or_else_its_street(service, county):
    for text in ("Long Road 7", "9 Long Rd", "long road 7, Westby, Land"):
        reply = service.search(text)
        assert (ids(reply)[0], labels(reply)[0]) == (
            county.named["house"],
            "Long Road 7;9, Westby, Land",
        )
    [street] = service.search("Long Road 79")["features"]
    assert (street["id"], street["properties"]["layer"]) == (county.named["Long Road"], "streets")
    assert "distance_m" not in street["properties"]


def test_a_town_chooses_among_namesakes_and_otherwise_the_nearest_wins(service):
    county = County()
    county.node("Twin", 60, 150, shop="kiosk")
    county.node("Twin", 180, 150, shop="kiosk")
    county.node("Twin", 510, 510, shop="kiosk")
    county.load(service)
    for town in ("Westby", "Eastby", "Farby"):
        assert (
            labels(service.search(f"twin {town}"))[0]
            == labels(service.search(f"Twin in {town}"))[0]
            == f"Twin, {town}, Land"
        )
    lat, lon = spot(181, 150)
    assert labels(service.search("twin", lat=lat, lon=lon)) == [
        "Twin, Eastby, Land",
        "Twin, Westby, Land",
        "Twin, Farby, Land",
    ]


def test_kinds_of_place_in_plain_words(service, county):
    for text, more in (
        ("pharmacies", {}),
        ("drugstore", {}),
        ("Apotheken", {"lang": "de-AT"}),
        ("pharmacy near me", {}),
    ):
        reply = service.search(text, lat=47, lon=9, **more)
        assert (names(reply), reply["understood"]["filter"]) == (
            ["Chemist"],
            "category=amenity/pharmacy",
        ), text
    inside = service.search("food in Eastby")
    assert (names(inside), inside["understood"]["in"]["id"]) == (["Pizza"], county.named["Eastby"])
    assert names(service.search("bakery Westby")) == ["Both"]
    beside = service.search("food near the Ring")
    assert (names(beside), beside["understood"]["near"]["name"]) == (["Pizza", "Both"], "Ring")


def test_filters_and_layers_narrow_a_search(service, county):
    assert names(service.search("food", tag="cuisine=pizza")) == ["Pizza"]
    assert names(service.search("food", open_at="2026-03-02T18:00")) == ["Pizza"]
    assert names(service.search("Westby", layer="places")) == []
    assert (
        service.search("Westby", layer="boundaries")["features"][0]["geometry"]["type"] == "Polygon"
    )


def test_a_real_place_comes_once(service):
    drawing = Drawing()
    market = {"name": "Corner Market", "shop": "supermarket"}
    drawing.area(at(square(0, 9)), market)
    drawing.refs(at([(4, 4)]), market)
    for start in [*range(0, 3000, 100), 20_000]:
        drawing.way(
            drawing.refs(at([(start, 20), (start + 100, 20)])),
            {"highway": "residential", "name": "High Street"},
        )
    job = service.request("POST", "/jobs", pbf.extract(drawing.objects())).json(202)
    assert service.finish(job)["state"] == "done"
    assert (
        names(service.search("corner market"))
        == names(service.search("supermarket"))
        == ["Corner Market"]
    )
    assert ids(service.search("high st", lat=47.002, lon=9.105)) == ["w12", "w32"]


def test_a_table_is_searched_and_its_larger_towns_come_first(service):
    service.load(b"name,lat,lon,population\nParis,33.7,-95.6,25000\nParis,48.9,2.4,2100000\n")
    assert ids(service.search("paris")) == ["2", "1"]


def test_among_very_many_namesakes_the_nearest_are_found(service):
    load_nodes(service, [{"name": f"Kiosk {number:05}"} for number in range(1, 9001)])
    assert names(service.search("kio", lat=47, lon=98, limit=1)) == ["Kiosk 08900"]


def test_the_sample(serve, waypost, data):
    waypost.import_file(extracts.helsinki(), data, "--objects", "all")
    service, places = serve(), data.places()
    assert ids(service.search("Stockmann"))[0] == "w122595241"
    assert ids(service.search("Ateneum"))[0] == "w8033120"
    for text, more, tag in [
        ("pharmacy", {}, "pharmacy"),
        ("apteekki", {"lang": "fi"}, "pharmacy"),
        ("toilet", {}, "toilets"),
    ]:
        nearest = service.near(60.17, 24.94, tag=f"amenity={tag}", limit=6)
        assert ids(service.search(text, lat=60.17, lon=24.94, limit=6, **more)) == ids(nearest), (
            text
        )
    [store] = (place for place in places if place.feature_id == "w122595241")
    florists = oracle.nearest(places, store.lat, store.lon, tag=["shop=florist"])
    reply = service.search("flower shops near Stockmann")
    assert ids(reply) == [place.feature_id for _, place in florists]
    assert distances(reply)[0] == pytest.approx(florists[0][0], abs=0.01)


def test_an_address_is_found_with_its_state_and_postcode(service):
    house = {"addr:housenumber": "18", "addr:street": "Elm Avenue", "addr:city": "Dover"}
    others = [{"name": f"Elm Avenue {kind}"} for kind in ("Deli", "Gym", "Spa")]
    load_nodes(service, [house | {"addr:state": "NJ"}, {"name": "NJ Transit"}, *others])
    assert ids(service.search("18 Elm Avenue, Dover, NJ"))[:1] == ["n1"]


def test_a_text_that_asks_for_what_is_nearby_measures_from_the_person(service):
    kinds = [
        {"amenity": "pharmacy"},
        {"shop": "tailor"},
        {"name": "Arena"},
        {"amenity": "pharmacy"},
    ]
    load_nodes(service, kinds)
    for text, lang in (
        ("pharmacy nearby", "en"),
        ("pharmacies in the area", "en"),
        ("Apotheke in der Nähe", "de"),
        ("pharmacie à proximité", "fr"),
    ):
        reply = service.search(text, lang=lang, lat=47, lon=9.04)
        assert (ids(reply), reply["understood"]["category"]) == (["n4", "n1"], "amenity/pharmacy")
        assert "near" not in reply["understood"]


def test_a_church_is_one_whatever_its_building_is(service):
    worship = {"amenity": "place_of_worship", "religion": "christian"}
    load_nodes(service, [worship, worship | {"building": "church"}])
    assert ids(service.search("church", lat=47, lon=9)) == ["n1", "n2"]


def test_towns_in_a_table_are_told_apart_by_size_and_by_any_column(service):
    rows = ["name,lat,lon,region,population", "Lyra,36,-88,TN,1200", "Lyra,48,2,A8,2000000"]
    rows += [f"San Town{i},{i / 100},3,X,5" for i in range(4000)] + ["San Ferdinando,5,5,X,5"]
    service.load("\n".join(rows).encode())
    assert ids(service.search("Lyra", lat=39, lon=-76)) == ["2", "1"]
    assert ids(service.search("Lyra TN"))[:1] == ["1"]
    assert names(service.search("San Ferdinendo"))[:1] == ["San Ferdinando"]


def test_the_stretches_of_a_street_do_not_crowd_out_other_answers(service):
    county = County()
    for north in range(0, 200, 28):
        refs = county.refs(at([(1, north), (2, north)]))
        county.way(refs, {"highway": "residential", "name": "Mill Lane"})
    county.node("Mill Lane", 2900, 2900, shop="kiosk")
    county.load(service)
    lat, lon = spot(1, 1)
    found = service.search("Mill Lane", lat=lat, lon=lon, limit=3)["features"]
    assert [each["properties"]["match"]["level"] for each in found] == ["street", "place"]
