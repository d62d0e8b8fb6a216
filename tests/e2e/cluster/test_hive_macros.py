"""The functions of api/hive.sql, in a session that knows nothing of Waypost."""

import math

import pytest

from support.oracle import MILE_M, Place, distance_m


@pytest.fixture
def session(hive):
    hive.load_macros()
    return hive


def test_rough_distance_is_equirectangular_kilometres(session):
    east = math.radians(25.7 - 24.9) * math.cos(math.radians((60.1 + 60.5) / 2))
    expected = 6371 * math.hypot(east, math.radians(60.5 - 60.1))
    assert session.value("SELECT udf_rough_distance(60.1, 24.9, 60.5, 25.7)") == pytest.approx(
        expected
    )


def test_dist_is_haversine_miles_with_longitude_first(session):
    for lat, lon in [(41.9, 12.5), (60.17, 24.94), (-60.17, -155.06)]:
        miles = distance_m(60.17, 24.94, Place("node", 1, lat, lon, {})) / MILE_M
        found = session.value(f"SELECT dist(24.94, 60.17, {lon}, {lat})")
        assert found == pytest.approx(miles, rel=1e-4, abs=1e-6)


def test_near_is_true_strictly_inside_the_distance(session):
    query = "SELECT near(0, 0, 0, 1, 70), near(0, 0, 0, 1, 69), near(0, 0, 0, 0, 0)"
    assert session.run(query) == [(True, False, False)]
