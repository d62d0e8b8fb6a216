"""Each rule of travel, on a street plan whose right answers can be added up by hand."""

import pytest
import shapely

from support.streets import WALK_S_PER_M, Plan, river_town


def block(plan, **tags):
    """A square of 600 m. Its south side has the tags, and is the short way between its ends."""
    plan.road((0, 0), (0, 600), (600, 600), (600, 0))
    return plan.road((0, 0), (300, 0), (600, 0), **tags)


def test_a_river_is_crossed_by_its_bridge(service):
    town = river_town().load(service)
    assert town.reached((0, 0)) == [("Home", 310), ("Corner", 420), ("Far", 1110)]
    far = town.ask("/near", (0, 0)).json()["features"][-1]["properties"]
    assert far["distance_m"] == pytest.approx(110, abs=0.1)
    assert far["travel_s"] == pytest.approx(1110 * WALK_S_PER_M, abs=0.2)


def test_a_bridge_does_not_meet_the_road_below_even_at_a_node_on_the_same_spot(service):
    plan = Plan()
    plan.road((-1000, 0), (0, 0), (1000, 0))
    plan.road((0, -1000), (0, 0, 1), (0, 1000), bridge="yes")
    plan.road((1000, 0), (1000, 1000), (0, 1000))
    assert plan.load(service).metres((-100, 0), (0, 100)) == 1100 + 2000 + 900


@pytest.mark.parametrize(
    ("tags", "eastwards", "westwards"),
    [
        ({"oneway": "yes"}, [600, 600, 600], [600, 1800, 1800]),
        ({"oneway": "-1"}, [600, 1800, 1800], [600, 600, 600]),
        ({"oneway": "yes", "oneway:bicycle": "no"}, [600, 600, 600], [600, 600, 1800]),
        ({"junction": "roundabout"}, [600, 600, 600], [600, 1800, 1800]),
        ({"access": "private"}, [1800, 1800, 1800], [1800, 1800, 1800]),
        ({"highway": "motorway"}, [1800, 1800, 600], [1800, 1800, 1800]),
        ({"highway": "cycleway"}, [600, 600, 1800], [600, 600, 1800]),
    ],
)
def test_one_way_streets_and_access(service, tags, eastwards, westwards):
    plan = Plan()
    block(plan, **tags)
    assert plan.load(service).by_each_mode((0, 0), (600, 0)) == eastwards
    assert plan.by_each_mode((600, 0), (0, 0)) == westwards


@pytest.mark.parametrize(
    ("tags", "metres"),
    [
        ({"barrier": "gate"}, [400, 400, 400]),
        ({"barrier": "gate", "access": "private"}, [2000, 2000, 2000]),
        ({"barrier": "gate", "locked": "yes", "foot": "yes"}, [400, 2000, 2000]),
        ({"barrier": "bollard"}, [400, 400, 2000]),
    ],
)
def test_a_gate_stops_whom_it_names_and_both_of_its_sides_are_reached(service, tags, metres):
    plan = Plan()
    block(plan)
    plan.node((300, 0), **tags)
    assert plan.load(service).by_each_mode((100, 0), (500, 0)) == metres
    assert plan.by_each_mode((100, 0), (290, 0)) == [190] * 3


def test_two_points_on_one_edge(service):
    plan = Plan()
    block(plan, oneway="yes")
    assert plan.load(service).by_each_mode((100, -10), (250, 20)) == [180] * 3
    assert plan.by_each_mode((250, 20), (100, -10)) == [180, 2280, 2280]
    assert plan.by_each_mode((100, -10), (100, -10)) == [0] * 3


@pytest.mark.parametrize(
    ("value", "to", "tags", "metres"),
    [
        ("no_left_turn", "north", {}, 100 + 600 + 500 + 600 + 400),
        ("only_straight_on", "east", {}, 100 + 600 + 500 + 600 + 400),
        ("no_left_turn", "north", {"except": "psv;motorcar"}, 200),
        ("no_straight_on", "east", {}, 200),
    ],
)
def test_a_turn_restriction_binds_cars_alone(service, value, to, tags, metres):
    plan = Plan()
    west = plan.road((-900, 0), (0, 0))
    ways = {"north": plan.road((0, 0), (0, 500)), "east": plan.road((0, 0), (600, 0))}
    plan.road((600, 0), (600, 500), (0, 500))
    plan.restrict(value, west, (0, 0), ways[to], **tags)
    assert plan.load(service).by_each_mode((-100, 0), (0, 100)) == [200, 200, metres]


def test_a_restriction_by_way_of_a_road_binds_only_those_who_come_from_its_start(service):
    plan = Plan()
    east = plan.road((-900, 0), (0, 0), oneway="yes")
    plan.road((0, 0), (700, 0), (700, 20), (0, 20), oneway="yes")
    west = plan.road((0, 20), (-900, 20), (-900, 0), oneway="yes")
    gap = plan.road((0, 0), (0, 20))
    plan.road((-900, 0), (-900, -400), (0, -400), (0, 0), oneway="yes")
    plan.restrict("no_u_turn", east, [gap], west)
    assert plan.load(service).metres((-100, 0), (-100, 20), "drive") == 100 + 1420 + 100
    assert plan.metres((0, -100), (-100, 20), "drive") == 220


@pytest.mark.parametrize(("tags", "crossing_s"), [({}, 900), ({"duration": "00:06"}, 360)])
def test_a_ferry_reaches_an_island_for_its_passengers(service, tags, crossing_s):
    plan = Plan()
    plan.road((-3000, 0), (0, 0))
    plan.way((0, 0), (5000, 0), route="ferry", foot="yes", **tags)
    plan.road((5000, 0), (5400, 0))
    plan.cafe("Island", (5100, 0))
    (island,) = plan.load(service).ask("/near", (-100, 0), minutes=20).json()["features"]
    assert island["properties"]["travel_s"] == pytest.approx(crossing_s + 144, abs=0.2)
    assert plan.ask("/count", (-100, 0), minutes=20).json()["count"] == 1
    assert plan.by_each_mode((-100, 0), (5100, 0)) == [5200, 5200, None]
    assert "over 1 km" in plan.ask("/near", (2500, 0)).json()["note"]


def test_an_island_keeps_to_itself_and_a_scrap_of_road_is_passed_over(service):
    plan = Plan()
    plan.road((-3000, 0), (3000, 0))
    plan.road((-300, 700), (300, 700))
    plan.road((900, 90), (1000, 90))
    plan.cafe("Island", (200, 710))
    plan.cafe("Yard", (1000, 100))
    assert plan.load(service).reached((0, 0)) == [("Yard", 1100)]
    assert plan.reached((0, 690)) == [("Island", 220)]
    assert "no way to walk there within 60 minutes" in plan.route((0, 0), (200, 710)).problem(404)


@pytest.mark.parametrize("tags", [{"tunnel": "yes"}, {"level": "-2"}])
def test_nobody_steps_into_what_lies_underground(service, tags):
    plan = Plan()
    plan.road((-3000, 0), (400, 0), (3000, 0))
    plan.road((400, 0), (400, 20), (0, 20), highway="footway", **tags)
    assert plan.load(service).metres((0, 19), (-50, 0)) == 69


def test_a_large_park_is_reached_at_its_edge(service):
    plan = Plan()
    plan.road((-3000, 0), (9000, 0))
    corners = [(200, 10), (8000, 10), (8000, 6000), (200, 6000)]
    park = plan.way(*corners, corners[0], leisure="park", name="Great Park")
    plan.cafe("Kiosk", (-500, 0))
    assert plan.load(service).reached((0, 0)) == [("Great Park", 210), ("Kiosk", 500)]
    assert plan.metres((0, 0), f"w{park}") == 210
    assert plan.reached((300, 50))[0] == ("Great Park", 0)
    ((_, beside_m),) = plan.reached((7000, -30))
    assert 40 <= beside_m <= 50


@pytest.mark.parametrize("is_split", [False, True])
def test_a_road_goes_on_across_the_antimeridian(service, is_split):
    plan = Plan(-16.8, 180)
    if is_split:
        # As OSM maps it: two ways, each with its own node on the line.
        plan.road((-2000, 0), (0, 0))
        plan.road((0.001, 0), (2000, 0))
    else:
        plan.road((-2000, 0), (-50, 0), (70, 0), (2000, 0))
    plan.cafe("East", (300, 10))
    plan.cafe("West", (-800, 0))
    assert plan.load(service).reached((-100, 0)) == [("East", 410), ("West", 700)]
    assert plan.ask("/count", (-100, 0), minutes=6).json()["count"] == 1
    line = plan.route((-100, 0), (300, 10)).json()["geometry"]
    assert line["type"] == "MultiLineString"
    assert [line["coordinates"][0][-1][0], line["coordinates"][1][0][0]] == [180, -180]
    area = shapely.geometry.shape(plan.ask("/isochrone", (-100, 0), minutes=6).json()["geometry"])
    assert area.is_valid
    assert area.area < 1e-4
    inside = [area.contains(shapely.Point(plan.position((x, 0))[::-1])) for x in (-550, 350, 450)]
    assert inside == [True, True, False]
