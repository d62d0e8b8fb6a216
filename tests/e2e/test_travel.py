"""`travel` on each route, and what a request is told when it cannot be answered."""

import json
import re

import pytest
import shapely

from support import extracts, manual
from support.client import authorized, ids, names
from support.paths import REPOSITORY
from support.streets import Plan, river_town
from support.waiting import eventually

HOME = (0, 0)


@pytest.fixture
def town(service):
    return river_town().load(service)


def test_filters_minutes_and_the_radius_narrow_the_answer(town):
    for narrowing, expected in [
        ({"tag": "cuisine=tea"}, ["Corner", "Far"]),
        ({"where": "name <> 'Home'", "limit": 1}, ["Corner"]),
        ({"q": "far"}, ["Far"]),
        ({"open_at": "now"}, ["Home"]),
        ({"minutes": 4.5}, ["Home"]),
        ({"radius": 350}, ["Home", "Far"]),
    ]:
        assert names(town.ask("/near", HOME, **narrowing).json()) == expected
    counted = town.ask("/count", HOME, minutes=10, by="cuisine").json()
    assert (counted["count"], counted["groups"]) == (2, [{"value": "tea", "count": 1}])


def test_pages_follow_the_order_of_time(town):
    pages = town.service.pages(*town.position(HOME), travel="bike", limit=1)
    assert [name for page in pages for name in names(page)] == ["Home", "Corner", "Far"]


def test_csv_has_the_time_and_the_length(town):
    header, first, *_ = town.ask("/near", HOME, f="csv").csv()
    row = dict(zip(header, first, strict=True))
    assert (row["name"], row["travel_s"], row["travel_m"]) == ("Home", "223.2", "310.0")


def test_a_route_has_its_line_and_its_steps(town):
    route = town.route(HOME, "n7").json()
    assert [tuple(step.values()) for step in route["properties"]["steps"]] == [
        ("South Quay", "depart", 500),
        ("Old Bridge", "left", 100),
        ("North Quay", "left", 510),
        (None, "arrive", 0),
    ]
    spots = [HOME, (500, 0), (500, 100), (0, 100), (0, 110)]
    assert route["geometry"]["coordinates"] == [[*town.position(each)[::-1]] for each in spots]
    assert "OpenStreetMap" in route["attribution"]
    assert town.metres("n7", "n8") == 1420


def test_an_isochrone_stops_at_the_river(town):
    reply = town.ask("/isochrone", HOME, minutes=9).json()
    area = shapely.geometry.shape(reply["geometry"])
    spots = {HOME: True, (-700, 0): True, (-800, 0): False, (0, -700): True, (-500, -300): False}
    spots |= {(0, 110): False, (400, 100): True, (300, 100): False}
    assert {s: area.contains(shapely.Point(town.position(s)[::-1])) for s in spots} == spots


@pytest.mark.parametrize(("travel", "minutes"), [("walk", 6), ("bike", 3), ("drive", 2)])
def test_an_isochrone_holds_the_places_that_are_reached(service, travel, minutes):
    assert service.attempt(extracts.helsinki().read_bytes(), roads="true")["state"] == "done"
    asked = {"lat": 60.1699, "lon": 24.9444, "travel": travel}
    area = shapely.geometry.shape(
        service.get("/isochrone", minutes=minutes, **asked).json()["geometry"]
    )
    assert area.is_valid
    pages = service.pages(**asked, minutes=30, limit=1000, where="kind = 'node'", category="poi")
    agreeing = [
        area.contains(shapely.geometry.shape(each["geometry"]))
        == (each["properties"]["travel_s"] <= 60 * minutes)
        for page in pages
        for each in page["features"]
    ]
    assert len(agreeing) > 500
    assert sum(agreeing) > 0.93 * len(agreeing)


def test_a_table_borrows_the_roads_of_an_extract(town):
    rows = [f"{name},{town.text(spot)}" for name, spot in [("A", (50, 120)), ("B", (-600, 0))]]
    town.service.load("\n".join(["name,lat,lon", *rows]).encode(), "shops", key="name")
    assert "network=" in town.ask("/near", HOME, dataset="shops").problem(400)
    shops = {"dataset": "shops", "network": "sample"}
    assert town.reached(HOME, **shops) == [("B", 600), ("A", 1070)]
    assert town.route("B", "A", **shops).json()["properties"]["travel_m"] == pytest.approx(
        1670, 0.001
    )
    town.service.put_item("C", *town.position((100, 0)), "shops", name="C").json(201)
    assert town.reached(HOME, dataset="shops,sample", limit=3) == [
        ("C", 100),
        ("Home", 310),
        ("Corner", 420),
    ]


def test_the_roads_of_a_private_dataset_are_not_lent(serve, token_file):
    service = serve("--token-file", token_file, "--private")
    town = river_town().load(authorized(service))
    town.service.load(b"name,lat,lon\nA,47,9\n", "shops")
    town.service.set_public("shops", True).json()
    asked = {"lat": 47, "lon": 9, "dataset": "shops", "travel": "walk", "network": "sample"}
    assert ids(town.service.get("/near", **asked).json())
    assert service.get("/near", **asked).status in (401, 404)
    assert service.get("/isochrone", **asked).status in (401, 404)


def test_files_of_points_and_of_addresses(town):
    def post(path, body, **more):
        header, *rows = town.service.request(
            "POST", path, body, travel="walk", f="csv", **more
        ).csv()
        return [dict(zip(header, row, strict=True)) for row in rows]

    points = f"lat,lon\n{town.text(HOME)}\n{town.text((0, 5000))}\n"
    near, remote = post("/near", points)
    assert (near["name"], near["travel_m"]) == ("Home", "310.0")
    assert "over 1 km" in remote["error"]
    assert [row["count"] for row in post("/count", points, minutes=10)] == ["2", ""]
    (address,) = post("/search", "address\n2 North Quay\n", lat=47, lon=9)
    assert address["travel_m"] == "1110.0"


@pytest.mark.parametrize(
    ("text", "travel", "minutes", "expected"),
    [
        ("cafes within 10 minutes' walk", "walk", 10, ["Home", "Corner"]),
        ("cafe within a five minute walk", "walk", 5, ["Home"]),
        ("nearest cafe on foot", "walk", 60, ["Home", "Corner", "Far"]),
        ("cafes 2 min by bike", "bike", 2, ["Home", "Corner"]),
        ("Café zu Fuß", "walk", 60, ["Home", "Corner", "Far"]),
        ("cafes within 2-5 minutes walk", "walk", 5, ["Home"]),
        ("cafes within 4 to 10 min of walking", "walk", 10, ["Home", "Corner"]),
        ("cafes within 1,5 minutes by bike", "bike", 1.5, ["Home"]),
        ("cafes within 1h walk", "walk", 60, ["Home", "Corner", "Far"]),
        ("cafes within twenty five minutes walk", "walk", 25, ["Home", "Corner", "Far"]),
        ("cafes within 1 hour 30 minutes drive", "drive", 90, ["Home", "Corner", "Far"]),
        ("cafes within half an hour on foot", "walk", 30, ["Home", "Corner", "Far"]),
        ("Café in zehn Minuten zu Fuß", "walk", 10, ["Home", "Corner"]),
        ("Café 5 Gehminuten", "walk", 5, ["Home"]),
        ("Far by car", "drive", 60, ["Far"]),
    ],
)
def test_a_text_says_how_and_how_long(town, text, travel, minutes, expected):
    answer = town.service.search(text, lat=47, lon=9)
    assert (answer["understood"]["travel"], answer["understood"]["minutes"]) == (travel, minutes)
    assert names(answer) == expected
    assert all(feature["properties"]["travel_s"] > 0 for feature in answer["features"])


def test_a_search_travels_from_the_place_that_it_names(town):
    answer = town.service.search("cafes within 5 minutes' walk of Old Bridge")
    assert names(answer) == ["Corner"]
    assert names(town.ask("/search", HOME, q="cafe").json()) == ["Home", "Corner", "Far"]
    assert "lat and lon" in town.service.get("/search", q="cafe", travel="walk").problem(400)


@pytest.mark.parametrize(
    "text", ["cafes closing in 3 hours", "cafes open for 2 hours", "5 min bike shop"]
)
def test_other_times_are_no_journeys(town, text):
    assert "travel" not in town.service.search(text, lat=47, lon=9)["understood"]


def test_a_text_is_taken_apart_into_what_and_the_rest(town):
    for text, parts in [
        ("cafes near Old Bridge on foot", {"what": "cafes", "travel": "walk"}),
        ("cafes within 5 minutes of Old Bridge", {"what": "cafes", "minutes": 5}),
        ("cafes within 0.2 km of Old Bridge", {"what": "cafes", "radius": 200}),
        ("cafes open on sunday at 9 near Old Bridge", {"what": "cafes"}),
        ("best cafes open now near Old Bridge", {"what": "best cafes"}),
    ]:
        understood = town.service.search(text)["understood"]
        assert understood.items() >= parts.items()
        assert understood["near"]["name"] == "Old Bridge"
    nearby = town.service.search("cafes near me within 350m", lat=47, lon=9)
    assert (nearby["understood"]["here"], names(nearby)) == ("near me", ["Far", "Home"])


def test_a_branch_nearby_comes_before_one_with_the_very_name(service):
    plan = river_town()
    plan.node((-900, -10), shop="supermarket", name="Fresco")
    plan.node((100, -10), shop="supermarket", name="Fresco Quay")
    assert names(plan.load(service).ask("/search", HOME, q="Fresco").json()) == [
        "Fresco Quay",
        "Fresco",
    ]


def test_a_roundabout_and_a_ferry_are_one_step_each(service):
    plan = Plan()
    plan.road((-3000, 0), (-20, 0), name="In")
    ring = [(-20, 0), (0, -20), (20, 0), (0, 20)]
    plan.road(*ring, ring[0], junction="roundabout")
    for spot in ring[1:]:
        plan.road(spot, (spot[0] * 20, spot[1] * 20), name="Out")
    plan.way((0, 400), (0, 900), (500, 900), route="ferry")
    plan.road((500, 900), (3000, 900), name="Isle")
    steps = plan.load(service).route((-100, 0), (600, 900), "drive").json()["properties"]["steps"]
    assert [step["turn"] for step in steps] == [
        "depart",
        "roundabout",
        "slight_right",
        "ferry",
        "straight",
        "arrive",
    ]


def test_a_point_far_from_any_road_is_told_so(town):
    remote = (0, 1200)
    for path, more in (("/near", {}), ("/search", {"q": "cafe"})):
        answer = town.ask(path, remote, **more).json()
        assert (answer["features"], "over 1 km" in answer["note"]) == ([], True)
    assert "over 1 km" in town.ask("/count", remote, minutes=5).json()["note"]
    assert "over 1 km" in town.ask("/near", remote, f="csv").headers["Waypost-Note"]
    assert "over 1 km" in town.ask("/isochrone", remote).problem(404)
    assert town.route(remote, HOME).problem(404).startswith("from: the point is over 1 km")
    assert town.route(HOME, remote).problem(404).startswith("to: the point is over 1 km")


def test_a_dataset_without_roads_says_how_to_get_them(service):
    town = river_town().load(service, roads="false")
    for path in ("/near", "/count", "/isochrone"):
        assert "roads=true" in town.ask(path, HOME, minutes=5).problem(400)
    assert "roads=true" in town.route(HOME, "n7").problem(400)
    assert "roads=true" in service.get("/search", q="cafe 5 min walk", lat=47, lon=9).problem(400)


def test_an_extract_with_no_road_reaches_nothing(service):
    plan = Plan()
    plan.cafe("Alone", HOME)
    assert "over 1 km" in plan.load(service).ask("/near", (10, 0)).json()["note"]


def test_bad_parameters_are_named(town):
    for path, parameters, name in [
        ("/near", {"travel": "fly"}, "travel"),
        ("/near", {"minutes": 121}, "minutes"),
        ("/near", {"minutes": 0}, "minutes"),
        ("/near", {"minutes": "nan"}, "minutes"),
        ("/count", {}, "minutes"),
        ("/search", {"q": "cafes within 5 minutes by bus"}, "q"),
        ("/search", {"q": "cafes within 3 hours' walk"}, "q"),
    ]:
        assert town.ask(path, HOME, **parameters).problem(400).startswith(f"{name}: ")
    assert "travel=" in town.service.get("/near", lat=47, lon=9, minutes=5).problem(400)
    assert town.ask("/near", HOME, network="absent").problem(404).startswith("network: ")
    assert town.route("91,9", HOME).problem(400).startswith("from: ")
    assert town.route(HOME, "n999").problem(404).startswith("to: ")
    assert town.service.get("/route", to="n7").problem(400).startswith("from: ")


def test_a_street_name_stays_text(service):
    plan, name = Plan(), '"><b>\\ \n'
    plan.road((0, 0), (3000, 0), name=name)
    steps = json.loads(plan.load(service).route(HOME, (100, 0)).body)["properties"]["steps"]
    assert steps[0]["name"] == name


def test_the_requests_of_the_readme_and_the_manual(serve, tmp_path):
    service = serve(extracts.helsinki(), "--roads", "--dataset", "helsinki")
    eventually(service.datasets, "the sample is imported")

    def replies(page):
        commands = re.findall(r"(?m)^curl '.*(?:travel=|walk).*'$", (REPOSITORY / page).read_text())
        return [manual.run(command, service, tmp_path) for command in commands]

    florists, route = replies("README.md")
    first = florists["features"][0]
    assert first["properties"]["category"] == "shop/florist"
    assert route["geometry"]["coordinates"][-1] == first["geometry"]["coordinates"]
    near, count, search, way, area = replies("docs/travel.md")
    assert (near, way) == (florists, route)
    assert min(count["count"], len(search["features"]), area["properties"]["area_m2"]) > 0
