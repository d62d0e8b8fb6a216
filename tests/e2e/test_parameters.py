"""A bad parameter is a 400 that names it."""

import pytest

from support import pbf, synthetic
from support.service import Service

BAD_VALUES = {
    "lat": ["120", "-90.0000001", "nan", "inf", "1,5", "0x10", "1e2", "", "47 ", "47\0"],
    "lon": ["180.1", "NaN", "9°", "--9"],
    "limit": ["-1", "0", "10001", "1.5", "ten", "18446744073709551617"],
    "radius": ["1e999", "-1", "nan", "km", "5furlongs"],
    "bbox": ["1,2,3", "1,2,3,4,5", "0,10,1,5", "0,0,1,91", "0,0,181,1", "a,b,c,d"],
    "tag": ["", "=cafe"],
    "colour": ["red"],
}


@pytest.fixture(scope="module")
def service(waypost, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with Service(waypost, "serve", "--listen", "127.0.0.1:0", "--data", folder) as service:
        service.load(pbf.extract(synthetic.street(30)))
        yield service


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name, values in BAD_VALUES.items() for value in values]
)
def test_a_bad_value_is_refused_by_name(name, value, service):
    query = {"lat": 47, "lon": 9, "radius": 500} | {name: value}
    assert name in service.get("/near", **query).problem(400)
    assert name in service.get("/count", **query).problem(400)


@pytest.mark.parametrize(
    ("target", "named"),
    [
        ("/near?lat=47", "lon"),
        ("/near?lon=9", "lat"),
        ("/near?lat&lon=9", "lat"),
        ("/count?radius=5", "lat"),
        ("/datasets?colour=red", "colour"),
        ("/jobs?colour=red", "colour"),
    ],
)
def test_a_missing_or_unknown_parameter_is_named(target, named, service):
    assert named in service.get(target).problem(400)


def test_a_name_that_is_not_utf8_still_gives_valid_json(service):
    assert service.get("/near?lat=47&lon=9&%ff%22=1").problem(400)


@pytest.mark.parametrize(
    "name", ["Upper", "1st", "a__b", "a_", "a-b", "../up", "_leases", "a" * 49]
)
def test_a_bad_dataset_name_starts_no_job(name, service):
    assert "dataset" in service.upload(pbf.header(), name).problem(400)
    assert len(service.jobs()) == 1


def test_an_unknown_place_rule_is_refused(service):
    reply = service.request("POST", "/jobs", pbf.header(), dataset="other", objects="planets")
    assert "objects" in reply.problem(400)


def test_a_bad_wait_is_refused(service):
    assert "wait" in service.get(f"/jobs/{service.jobs()[0]['id']}", wait="soon").problem(400)


def test_the_limit_defaults_to_ten_and_reaches_ten_thousand(service):
    assert len(service.near(47, 9)["features"]) == 10
    assert len(service.near(47, 9, limit=10_000)["features"]) == 30


def test_a_small_number_may_have_the_exponent_that_python_and_javascript_print(service):
    assert service.near(47, "5e-05")["features"] == service.near(47, "0.00005")["features"]
