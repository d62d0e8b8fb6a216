"""Photon's clients work by changing a URL."""

from urllib.parse import urlsplit

import pytest
from geopy.geocoders import Photon

from support.county import spot


@pytest.fixture
def geocoder(service, county):
    domain = f"{urlsplit(service.origin).netloc}/photon/sample"
    return Photon(domain=domain, scheme="http", timeout=30, proxies={})


def test_geopy_geocodes(geocoder):
    found = geocoder.geocode("7 Long Road", location_bias=(47, 9), language="en")
    assert (found.latitude, found.longitude) == pytest.approx(spot(51, 51))
    assert found.address.startswith("7;9, Long Road")
    assert found.address.endswith("Westby, Land")
    assert geocoder.geocode("Long Road", osm_tag="highway").raw["properties"]["type"] == "street"
    assert geocoder.geocode("Long Road", osm_tag="!highway") is None
    assert geocoder.geocode("Pizza", bbox=[(40, 0), (41, 1)]) is None


def test_geopy_reverses(geocoder):
    assert geocoder.reverse(spot(51, 51)).raw["properties"]["housenumber"] == "7;9"
    several = geocoder.reverse(spot(51, 51), exactly_one=False, limit=3)
    assert [each.raw["properties"].get("name") for each in several] == [None, "Isle", "Long Road"]


def test_a_feature_has_photons_fields_and_other_parameters_are_ignored(service, county):
    [ring] = service.get("/photon/sample/api/", q="ring", zoom=12, debug="").json()["features"]
    assert ring["properties"] == {
        "osm_type": "R",
        "osm_id": int(county.named["Ring"][1:]),
        "osm_key": "leisure",
        "osm_value": "park",
        "type": "house",
        "name": "Ring",
        "extent": [9.011, 47.019, 9.019, 47.011],
        "city": "Eastby",
        "country": "Land",
        "countrycode": "LI",
    }


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"osm_tag": "amenity:pharmacy", "limit": 5}, ["Chemist"]),
        ({"osm_tag": ["shop", ":!books", "!shop:vacant"], "limit": 5}, ["Mall"]),
        ({"layer": "city"}, ["Westby"]),
        ({"layer": ["street", "country"], "limit": 5}, ["Land", "Long Road"]),
        ({"osm_tag": "amenity:pharmacy", "radius": 0.1}, []),
    ],
)
def test_reverse_takes_photons_filters(parameters, expected, service, county):
    lat, lon = spot(13, 13)
    features = service.get("/photon/sample/reverse", lat=lat, lon=lon, **parameters).json()[
        "features"
    ]
    assert [feature["properties"]["name"] for feature in features] == expected
