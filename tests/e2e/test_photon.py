"""Photon's clients work by changing a URL."""

from urllib.parse import urlsplit

import pytest
from geopy.geocoders import Photon

from support import extracts, pbf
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


# Among them are enclaves, territories, both sides of the antimeridian, and the open sea.
COUNTRIES = {
    (60.17, 24.94): "FI",
    (60.10, 19.94): "FI",
    (59.33, 18.07): "SE",
    (47.14, 9.52): "LI",
    (-29.31, 27.48): "LS",
    (-26.20, 28.05): "ZA",
    (43.94, 12.45): "SM",
    (51.51, -0.13): "GB",
    (64.18, -51.72): "GL",
    (49.71, -2.20): "GG",
    (21.31, -157.86): "US",
    (-16.80, 179.99): "FJ",
    (-16.80, -179.99): "FJ",
    (30.00, -40.00): None,
}


def photon(service, route, **parameters):
    return service.get(f"/photon/sample/{route}", **parameters).json()["features"]


def test_a_place_with_no_boundary_around_it_has_the_country_of_its_position(service):
    nodes = [pbf.Node(i, *at, {"name": "Kiosk"}) for i, at in enumerate(COUNTRIES, start=1)]
    # A tag with a code wins over the position, and one with anything else does not.
    nodes.append(pbf.Node(98, 47.16, 9.51, {"name": "Kiosk", "addr:country": "CH"}))
    nodes.append(pbf.Node(99, 48.14, 11.58, {"name": "Kiosk", "addr:country": "Deutschland"}))
    service.load(pbf.extract(nodes))
    expected = dict(enumerate(COUNTRIES.values(), start=1)) | {98: "CH", 99: "DE"}

    def found(**parameters):
        features = photon(service, "api", q="Kiosk", limit=50, **parameters)
        return {f["properties"]["osm_id"]: f["properties"].get("countrycode") for f in features}

    assert found() == expected
    assert found(countrycode=["fi", "SE"]) == {1: "FI", 2: "FI", 3: "SE"}
    assert found(countrycode="NO") == {}


def test_the_code_of_an_extracts_own_country_changes_nothing(service):
    job = service.request("POST", "/jobs", extracts.helsinki().read_bytes(), dataset="sample")
    assert service.finish(job.json(202))["state"] == "done"
    here = {"lat": 60.1699, "lon": 24.9384}
    for text in ("Ateneum", "Mannerheimintie", "pharmacy"):
        features = photon(service, "api", q=text, **here)
        assert features
        assert photon(service, "api", q=text, countrycode="FI", **here) == features
        assert photon(service, "api", q=text, countrycode="SE", **here) == []
    assert photon(service, "reverse", **here)[0]["properties"]["countrycode"] == "FI"


def photon_names(service, route, **parameters):
    features = service.get(f"/photon/sample/{route}", **parameters).json()["features"]
    return [feature["properties"].get("name") for feature in features]


def test_categories_are_included_and_excluded(service, county):
    here = dict(zip(("lat", "lon"), spot(10, 10), strict=True))
    for route, parameters, expected in [
        ("api", {"q": "Mall", "include": "osm.amenity.pharmacy"}, []),
        ("api", {"q": "Mall", "include": "osm.amenity,osm.shop"}, ["Mall"]),
        ("api", {"q": "Mall", "include": ["osm.amenity", "osm.shop"]}, []),
        ("api", {"q": "Mall", "exclude": "osm.shop.mall"}, []),
        ("api", {"q": "Mall", "exclude": "osm.shop,osm.amenity"}, ["Mall"]),
        ("api", {"include": "osm.amenity.pharmacy"}, ["Chemist"]),
        ("reverse", {"include": "osm.amenity.pharmacy"}, ["Chemist"]),
        ("reverse", {"countrycode": "DE"}, []),
    ]:
        assert photon_names(service, route, **here, **parameters) == expected, parameters
    assert "include" in service.get("/photon/sample/api", q="Mall", include="osm").problem(400)


def test_an_address_can_be_given_in_parts(service, county):
    parts = {"street": "Long Road", "housenumber": 7, "city": "Westby", "countrycode": "LI"}
    found = service.get("/photon/sample/structured", **parts).json()["features"][0]
    assert found["properties"]["housenumber"] == "7;9"
    assert (
        photon_names(service, "structured", **parts | {"city": "Eastby", "countrycode": "AT"}) == []
    )
    assert photon_names(service, "structured", city="Westby") == ["Westby"]
    service.get("/photon/sample/structured").problem(400)
    assert service.get("/photon/sample/status").json()["status"] == "Ok"
