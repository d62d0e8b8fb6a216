"""Each form that a text can take, on a small extract that is made for it."""

import json
import subprocess

import pytest

from support import pbf
from support.asking import SPOTS, SURE, confidence, metres_from
from support.client import ids, names
from support.county import BORDER, County, spot
from support.extracts import real_extract
from support.outlines import Drawing, at, square
from support.paths import SHARED


class Town(Drawing):
    """Positions are in steps of about ten metres."""

    def node(self, east, north, **tags):
        self.refs(at([(east, north)]), {key.replace("__", ":"): tags[key] for key in tags})
        return f"n{self.nodes[-1].id}"

    def house(self, east, north, number, street=None, **tags):
        tags |= {"addr__street": street} if street else {}
        return self.node(east, north, addr__housenumber=number, **tags)

    def street(self, name, figure, **tags):
        tags = {key.replace("__", ":"): value for key, value in tags.items()}
        return self.way(self.refs(at(figure)), {"highway": "residential", "name": name} | tags)

    def border(self, name, level, figure, tags=None):
        members = [("way", half.id, "outer") for half in self.halves(at(figure))]
        self.relation(members, BORDER | {"admin_level": str(level), "name": name} | (tags or {}))

    def load(self, service):
        job = service.request("POST", "/jobs", pbf.extract(self.objects())).json(202)
        assert service.finish(job)["state"] == "done"


def first(service, text, **parameters):
    return service.search(text, **parameters)["features"][0]


def level(feature):
    return feature["properties"]["match"]["level"]


def test_house_numbers_and_streets_are_read_as_people_write_them(service):
    stored_and_typed = [
        (("4b", "Lerchenweg"), ["Lerchenweg 4", "Lerchenweg 4 B", "4b lerchenweg"]),
        (("30-38", "Fenwick Lane"), ["34 Fenwick Lane", "30-38 Fenwick Ln", "38 Fenwick Lane"]),
        (("871/12", "Šeříková"), ["Serikova 12", "Šeříková 871", "Šeříková 871/12"]),
        (("5", "East 21st Street"), ["5 East 21 Street", "5 E 21st St"]),
        (("5", "East 22nd Street"), ["5 east 22 st"]),
        (("9", "Third Avenue"), ["9 3rd Ave", "9 3 Avenue"]),
        (("17", "проспект Мира"), ["пр-т Мира, д. 17", "prospekt Mira 17"]),
        (("12 к2", "улица Лесная"), ["ул. Лесная 12 корпус 2", "Лесная 12к2"]),
        (("80", "Southeast Alder Street"), ["80 SE Alder St #12", "80 SE Alder St, Suite 300"]),
        (("3", "Glorieta del Sauce"), ["Gta. del Sauce 3", "Glorieta Sauce, 3, 2º"]),
        (("6", "Am Mühlbach"), ["6 Am Muehlbach", "Am Mühlbach 6, 99123"]),
        (("14 bis", "Rue des Saules"), ["14bis rue des Saules", "14 bis r. des saules"]),
    ]
    town = Town()
    houses = [town.house(20 * i, 0, *stored) for i, (stored, _) in enumerate(stored_and_typed)]
    town.load(service)
    for house, (_, texts) in zip(houses, stored_and_typed, strict=True):
        for text in texts:
            found = first(service, text)
            assert (found["id"], level(found)) == (house, "house"), text
    assert confidence(first(service, "Lerchenweg 4b")) >= SURE
    assert confidence(first(service, "Lerchenweg 4")) < SURE
    # A number is never a typo, and an odd house is not in a range of even ones.
    for text in ("5 East 23rd Street", "35 Fenwick Lane", "81 Southeast Alder Street"):
        assert all(confidence(found) < 0.5 for found in service.search(text)["features"]), text


def test_a_house_is_found_by_its_position_where_its_tags_do_not_tell(service):
    town = Town()
    town.street("Koivutie", [(0, 0), (40, 0)], name__sv="Björkvägen")
    town.street("Back Lane", [(0, 8), (40, 8)])
    named, bare = town.house(5, 1, "1", "Koivutie"), town.house(10, -1, "8")
    town.house(10, 9, "8")
    town.house(15, 1, "11", "Koivutie")
    town.house(35, 1, "31", "Koivutie")
    farm = town.node(90, 90, addr__housename="Ozoli")
    town.load(service)
    assert first(service, "Björkvägen 1")["id"] == named
    found = first(service, "Koivutie 8")
    assert (found["id"], found["properties"]["address"]["street"]) == (bare, "Koivutie")
    between = first(service, "Koivutie 21")
    assert (level(between), between["properties"]["address"]["housenumber"]) == (
        "interpolated",
        "21",
    )
    assert metres_from(between, *spot(25, 1)) < 1
    assert level(first(service, "Koivutie 22")) == level(first(service, "Koivutie 33")) == "street"
    assert first(service, "ozoli")["id"] == farm


def test_a_node_comes_before_the_building_that_lists_its_number(service):
    town = Town()
    town.area(at(square(0, 3)), {"addr:housenumber": "33;35", "addr:street": "Elm Street"})
    door = town.house(1, 1, "33", "Elm Street")
    town.load(service)
    assert first(service, "33 Elm Street")["id"] == door


@pytest.fixture
def springfield(service):
    town = Town()
    town.border("United States", 2, square(-900, 900), {"ISO3166-1": "US", "name:de": "USA"})
    town.border("Oregon", 4, square(-800, 800), {"ISO3166-2": "US-OR"})
    town.border("Springfield", 8, square(0, 100), {"name:de": "Quellfeld"})
    town.border("Springfield Heights", 8, square(200, 300))
    town.elm = town.house(10, 10, "201", "Elm Street", addr__postcode="97477")
    town.house(50, 50, "201", "Oregon Street", addr__postcode="97477")
    town.market = town.house(20, 20, "100", "Market Street")
    town.other_elm = town.house(250, 250, "201", "Elm Street", addr__postcode="97478")
    town.load(service)
    return town


def test_areas_raise_an_answer_or_contradict_it(service, springfield):
    elm, market = springfield.elm, springfield.market
    for text, house, least, most in [
        ("201 Elm Street, Springfield, Oregon 97477, United States", elm, SURE, 1),
        ("201 elm st springfield or 97477-1234 usa", elm, SURE, 1),
        ("201 Elm Street, Springfield Heights", springfield.other_elm, SURE, 1),
        ("201 Elm Street, 97478", springfield.other_elm, SURE, 1),
        ("100 Market St, Springfield, OR 97477", market, SURE, 1),
        ("100 Market St, Springfield, O", market, SURE, 1),
        ("201 Elm Street, Springfield 99999", elm, 0.5, SURE),
        ("201 Elm Street, Otherton 97477", elm, 0.5, SURE),
        ("100 Market St, Springfield, Texas", market, 0.5, SURE),
        ("100 Market St, Otherton, ZZ 99999", market, 0, 0.5),
        ("100 Market St Otherton", market, 0, 0.5),
        ("100 Market St, Springfield Heights", market, 0, 0.5),
        ("100 Market St, Springfield, Canada", market, 0, 0.5),
    ]:
        found = first(service, text)
        assert (found["id"], least <= confidence(found) < most) == (house, True), text
    assert 0.5 <= confidence(first(service, "201 Elm Street")) < SURE


def test_an_address_is_reported_and_can_be_given_in_parts(service, springfield):
    parts = {"housenumber": "201", "street": "Elm St", "city": "Springfield", "state": "OR"}
    parts |= {"postcode": "97477", "country": "USA"}
    typed = service.search("201 Elm St Apt 4, Springfield, OR 97477, USA")
    assert typed["understood"] == {"address": parts, "ignored": ["Apt", "4"]}
    assert service.get("/search", **parts).json()["features"] == typed["features"]
    assert names(service.get("/search", city="Springfield").json())[0] == "Springfield"
    assert "not both" in service.get("/search", q="elm", city="x").problem(400)
    header, row = service.get("/search", f="csv", limit=1, **parts).csv()
    assert dict(zip(header[-4:], row[-4:], strict=True)) == {
        "label": "201 Elm Street, Springfield, OR 97477, United States",
        "layer": "places",
        "match_level": "house",
        "match_confidence": "0.95",
    }
    german = first(service, "100 Market St", lang="de")["properties"]
    assert german["label"] == "100 Market Street, Quellfeld, OR, USA"


def test_a_postcode_a_crossing_and_a_position(service):
    town = Town()
    for east in range(5):
        town.house(east, 50, str(east + 1), "Ash Row", addr__postcode="QV2 8LM", addr__city="Quove")
    middle = town.refs(at([(0, 0)]))
    for name, ends in (("Ash Row", [(-9, 0), (30, 0)]), ("North Pine Avenue", [(0, -9), (0, 30)])):
        start, end = town.refs(at(ends))
        town.way([start, *middle, end], {"highway": "residential", "name": name})
    town.street("Flyover", [(9, -9), (9, 9)])
    town.node(20, 1, highway="bus_stop", name="Ash Row & Pine Grove Road")
    near = town.node(300, 300, amenity="cafe")
    town.node(0, 1, amenity="cafe")
    town.load(service)
    for text in ("QV2 8LM", "qv28lm", "QV2 8LM Quove"):
        found = first(service, text)
        assert (level(found), found["properties"]["address"]["city"]) == ("postcode", "Quove"), text
        assert metres_from(found, *spot(2, 50)) < 1
    for text in ("Ash Row and North Pine Avenue", "pine ave & ash row", "corner of Ash and Pine"):
        found = first(service, text)
        assert (level(found), metres_from(found, *spot(0, 0)) < 1) == ("crossing", True), text
    assert "crossing" not in map(level, service.search("Ash Row & Flyover")["features"])
    lat, lon = spot(300, 301)
    found = first(service, f"{lat:.5f}, {lon:.5f}")
    assert (level(found), metres_from(found, lat, lon) < 1) == ("position", True)
    assert first(service, f"cafe near {lat:.5f},{lon:.5f}")["id"] == near
    assert first(service, "-33.5, -70.25")["geometry"]["coordinates"] == [-70.25, -33.5]


def test_names_are_found_in_other_spellings(service):
    town = Town()
    wanted = {
        "EXQ": town.node(0, 0, aeroway="aerodrome", name="Quove Airport", iata="EXQ"),
        "Henry 8th": town.node(50, 0, amenity="pub", name="Henry VIII"),
        "Loewe": town.node(100, 0, amenity="pub", name="Löwe"),
        "Bolshoy": town.node(150, 0, amenity="theatre", name="Большой"),
        "seven eleven": town.node(200, 0, shop="convenience", name="7-Eleven"),
        "Best Pizza": town.node(250, 0, shop="books", name="Best Pizza"),
    }
    town.load(service)
    for text, place in wanted.items():
        assert ids(service.search(text))[:1] == [place], text


def test_a_thing_comes_before_what_is_named_after_it(service):
    town = Town()
    town.node(1, 0, highway="bus_stop", name="Quove Castle")
    town.node(2, 0, amenity="parking", name="Quove Castle")
    castle = town.node(30, 0, historic="castle", name="Castle of Quove")
    town.node(0, 5, name="Tin Cup", disused__amenity="cafe")
    living = town.node(900, 5, name="Tin Cup", amenity="cafe")
    town.node(0, 9, amenity="parking", name="Linden Car Park")
    town.load(service)
    lat, lon = spot(0, 0)
    assert first(service, "quove castle", lat=lat, lon=lon)["id"] == castle
    assert first(service, "tin cup", lat=lat, lon=lon)["id"] == living
    assert confidence(first(service, "cafe near Quove Castle")) >= SURE
    assert confidence(first(service, "cafe near Linden Park", lat=lat, lon=lon)) < 0.5


@pytest.fixture
def high_street(service):
    town = Town()
    for east, tags in enumerate(
        [
            {"entrance": "yes", "name": "Restaurant"},
            {"amenity": "pharmacy", "name": "Shut", "opening_hours": "off"},
            {"amenity": "pharmacy", "name": "Always", "opening_hours": "24/7"},
            {"amenity": "cafe", "name": "Plain", "opening_hours": "Su 08:00-12:00"},
            {"amenity": "cafe", "name": "Wired", "internet_access": "wlan"},
            {"amenity": "cafe", "name": "Dusk", "opening_hours": "Su 17:00-21:00"},
            {"amenity": "restaurant", "name": "Grill", "wheelchair": "yes"},
            {"amenity": "restaurant", "name": "Leaf", "diet:vegan": "only"},
            {"amenity": "fast_food", "name": "Pizzeria Uno"},
            {"amenity": "bar", "name": "Early", "opening_hours": "10:00-20:00"},
            {"amenity": "bar", "name": "Owl", "opening_hours": "18:00-03:00"},
            {"tourism": "hotel", "name": "Rest"},
            {"amenity": "bank", "name": "Vault", "atm": "yes"},
            {"place": "square", "name": "Corn Square"},
            {"shop": "books", "name": "Coffee Nook"},
        ]
    ):
        town.refs(at([(5 * east, 0)]), tags)
    town.load(service)
    return dict(zip(("lat", "lon"), spot(0, 0), strict=True))


def test_a_kind_is_narrowed_by_its_qualities_and_its_filter_gives_the_same(service, high_street):
    cafes = ["Plain", "Wired", "Dusk"]
    for text, wanted, ignored in [
        ("pharmacy open now", ["Always"], []),
        ("24 hour pharmacy", ["Always"], []),
        ("coffee with wifi", ["Wired"], ["with"]),
        ("bars open late", ["Owl"], []),
        ("bar open at 11am", ["Early"], []),
        ("cafe open sunday evening near Corn Square", ["Dusk"], []),
        ("vegan restaurant", ["Leaf"], []),
        ("vegan", ["Leaf"], []),
        ("wheelchair accessible restaurants", ["Grill"], []),
        ("best pizza", ["Pizzeria Uno"], ["best"]),
        ("all cafes", cafes, ["all"]),
        ("cheap hotels", ["Rest"], ["cheap"]),
        ("where can i get coffee", cafes, ["where", "can", "i", "get"]),
        ("cash machine", ["Vault"], []),
        ("resturant", ["Grill", "Leaf"], []),
    ]:
        reply = service.search(text, **high_street)
        understood = reply["understood"]
        assert (names(reply), understood.get("ignored", [])) == (wanted, ignored), text
        assert service.get(f"/count?{understood['filter']}").json()["count"] == len(wanted), text
    assert names(service.search("cafes", radius=170, **high_street)) == cafes[:2]
    assert "lat and lon" in service.get("/search", q="cafes", radius=170).problem(400)
    assert names(service.search("Owl open late", **high_street)) == ["Owl"]


def test_an_answer_stays_while_more_is_typed(service, high_street):
    for before, more in [("pharmacy", " nearby"), ("pharmacy", " near me"), ("coffee", " near")]:
        wanted = ids(service.search(before, **high_street))
        for size in range(1, len(more) + 1):
            assert ids(service.search(before + more[:size], **high_street)) == wanted, more[:size]
    assert names(service.search("pharm", **high_street)) == ["Shut", "Always"]


def test_every_listed_category_is_found_by_its_name(service):
    County().load(service)
    lat, lon = spot(0, 0)
    for language in ("en", "de", "fr"):
        for category in service.get("/categories", lang=language).json()["categories"]:
            reply = service.search(category["name"], lang=language, lat=lat, lon=lon)
            of_it = ids(service.near(lat, lon, category=category["id"]))
            assert set(of_it) & set(ids(reply)), (language, category)


def shared_cases():
    path = SHARED / "search-cases.jsonl"
    absent = pytest.param(None, marks=pytest.mark.skip(reason="needs ../shared"))
    lines = path.read_text().splitlines() if path.exists() else []
    return [pytest.param(json.loads(line), id=str(i)) for i, line in enumerate(lines)] or [absent]


@pytest.mark.parametrize("case", shared_cases())
def test_a_shared_case(service, write_file, case):
    source = write_file("".join(f"{line}\n" for line in case["opl"]).encode(), "case.opl")
    content = subprocess.check_output(["osmium", "sort", "-f", "pbf", source])
    assert service.finish(service.request("POST", "/jobs", content).json(202))["state"] == "done"
    found, wanted = service.get(case["path"], **case["params"]).json()["features"][0], case["first"]
    assert found["id"] == wanted.get("id", found["id"]), case["kind"]
    assert wanted.get("address", {}).items() <= found["properties"]["address"].items(), case["kind"]
    if "near" in wanted:
        assert metres_from(found, *wanted["near"][:2]) <= wanted["near"][2], case["kind"]


REAL_CASES = {
    ("liechtenstein-2021", "de"): {
        "Staedtle 32, FL-9490 Vaduz": "w28712148",
        "9494": "9494 Schaan, Liechtenstein",
        "Italiener": "n3514910125",
        "Pizza": "n3439376693",
        "rollstuhlgerechtes WC": "n3685756258",
        "Spital": "amenity/hospital",
        "Vaduz castle": "r1252853",
        "swimming pool": "leisure/swimming_pool",
        "fuel stations": "amenity/fuel",
        "filling station": "amenity/fuel",
        "resturant": "amenity/restaurant",
    },
    ("porto-2020", "pt"): {
        "vegetariano": "n4812305742",
        "multibanco": "n3992976399",
        "casa de banho": "n4024980845",
        "metro": "n2356764710",
        "R. de Santa Catarina 112": "w223619895",
        "Dom Luis bridge": "w31572985",
    },
}


@pytest.mark.parametrize(("extract", "language"), REAL_CASES)
def test_real_cases(serve, waypost, data, extract, language):
    waypost.import_file(real_extract(f"{extract}.osm.pbf"), data, "--objects", "all")
    service = serve()
    where = dict(zip(("lat", "lon"), SPOTS[extract], strict=True))
    for text, wanted in REAL_CASES[extract, language].items():
        found = first(service, text, lang=language, **where)
        known_as = found["id"], found["properties"]["category"], found["properties"]["label"]
        assert wanted in known_as, text
    for lang in ("en", language):
        listed = service.get("/categories", lang=lang).json()["categories"]
        for name in {category["name"] for category in listed}:
            understood = service.search(name, lang=lang, **where)["understood"]
            # Several presets may have one name, and a cuisine finds more than its preset.
            named = {each["id"] for each in listed if each["name"] == name}
            is_cuisine = "cuisine" in understood.get("filter", "")
            assert is_cuisine or named & set(understood["category"].split(",")), (lang, name)


def test_a_text_is_not_taken_for_what_it_only_resembles(service):
    town = Town()
    town.node(1, 0, amenity="restaurant", name="Indiana Steak House", cuisine="steak_house")
    town.node(2, 0, amenity="fast_food", name="Chip Van", opening_hours="24/7")
    town.node(3, 0, amenity="cafe", name="Signal", internet_access="wlan")
    town.node(4, 0, amenity="bar", name="Early", opening_hours="18:00-24:00")
    tea = town.node(30, 0, amenity="cafe", name="Leaf", cuisine="cake;tea;soup")
    indian = town.node(40, 0, amenity="restaurant", name="Indian Garden")
    brand = town.node(50, 0, amenity="fast_food", name="McDonald's", opening_hours="24/7")
    late = town.node(60, 0, amenity="bar", name="Late", opening_hours="Fr 18:00-02:00")
    town.load(service)
    here = dict(zip(("lat", "lon"), spot(0, 0), strict=True))
    for text, wanted in [
        ("tea", tea),
        ("indian food", indian),
        ("McDonald's open monday", brand),
        ("bar open friday until 2am", late),
        ("bar open friday after midnight", late),
    ]:
        assert first(service, text, **here)["id"] == wanted, text
    unmet = service.search("McDonald's with wifi", **here)
    assert (ids(unmet), unmet["understood"]["ignored"]) == ([brand], ["with", "wifi"])
    assert 0.5 <= confidence(unmet["features"][0]) < SURE
    negated = service.search("cafe without wifi", **here)["understood"]
    assert (negated["filter"], negated["ignored"]) == ("category=amenity/cafe", ["without", "wifi"])
    lat, lon = spot(30, 1)
    position = f"{lat:.5f} {lon:.5f}"
    for text in (f"cafe in {position}", f"cafe {position}", f"cafe {position.replace('.', ',')}"):
        assert first(service, text, **here)["id"] == tea, text
    for parts in ({"city": "Leaf"}, {"street": "Leaf"}):
        assert service.get("/search", **parts).json()["features"] == []


def test_an_address_is_as_sure_as_its_house(service):
    town = Town()
    town.border("Quove", 8, square(-200, 200))
    town.node(0, 90, place="city", name="Quove", population="900000")
    town.street("Carrera 16", [(0, 0), (40, 0)])
    town.street("Oak Lane", [(0, 5), (40, 5)])
    house = town.house(5, -1, "15-20", "Carrera 16")
    town.house(9, -1, "14-22", "Carrera 16")
    between = town.house(20, 2, "7")
    town.load(service)
    for text in ("Carrera 16 #15-20", "Carrera 16 #15-20, Quove"):
        found = first(service, text)
        assert (found["id"], confidence(found) >= SURE) == (house, True), text
    for text in ("Carrera 16 #18-98", "Oak Lane 2000", "Oak Lane 77 Apt 4, 99123 Quove"):
        found = first(service, text)
        assert (level(found), 0.5 <= confidence(found) < SURE) == ("street", True), text
    for text in ("Carrera 16 7", "Oak Lane 7"):
        found = first(service, text)
        assert (found["id"], confidence(found) < SURE) == (between, True), text


def test_a_code_after_a_name_chooses_among_the_rows_of_a_table(service):
    rows = [("Paris", "11", 2000000), ("Paris", "TX", 25000), ("Parista", "03", 5000)]
    rows += [("Portland", "OR", 600000), ("Portland", "ME", 60000)]
    table = "name,admin1,population,lat,lon\n" + "".join(
        f"{name},{code},{people},{10 * i},0\n" for i, (name, code, people) in enumerate(rows)
    )
    job = service.request("POST", "/jobs", table.encode()).json(202)
    assert service.finish(job)["state"] == "done"
    for text in ("Paris TX", "Paris, TX", "Portland ME", "portland or"):
        assert first(service, text)["properties"]["tags"]["admin1"] == text[-2:].upper(), text


def test_a_kind_with_a_filter_of_its_own_leaves_room_for_another(service):
    town = Town()
    both = [town.node(1, 0, amenity="atm"), town.node(9, 0, amenity="pharmacy")]
    both.append(town.node(19, 0, amenity="bank", atm="yes"))
    town.node(29, 0, amenity="bank")
    town.load(service)
    here = dict(zip(("lat", "lon"), spot(0, 0), strict=True))
    for text in ("atm or pharmacy", "pharmacy, atm"):
        assert [each["id"] for each in service.search(text, **here)["features"]] == both, text


def test_a_cuisine_may_be_an_alternative_to_a_kind(service):
    town = Town()
    pizza = town.node(1, 0, amenity="restaurant", cuisine="pizza")
    cafe = town.node(9, 0, amenity="cafe")
    sushi = town.node(19, 0, amenity="restaurant", cuisine="sushi")
    pharmacy = town.node(29, 0, amenity="pharmacy")
    town.node(39, 0, amenity="restaurant", cuisine="thai")
    town.load(service)
    here = dict(zip(("lat", "lon"), spot(0, 0), strict=True))
    for text, wanted in [
        ("pizza or cafe", [pizza, cafe]),
        ("pharmacy or sushi", [sushi, pharmacy]),
        ("pizza or sushi restaurant", [pizza, sushi]),
        ("restaurant, sushi", [sushi]),
        ("restaurante con sushi", [sushi]),
        ("restaurant & sushi", [sushi]),
        ("sushi o farmacia", [sushi, pharmacy]),
        ("pizza, cafe or pharmacy", [pizza, cafe, pharmacy]),
    ]:
        reply = service.search(text, lang="es", **here)
        assert [each["id"] for each in reply["features"]] == wanted, text
        assert service.get(f"/count?{reply['understood']['filter']}").json()["count"] == len(wanted)
