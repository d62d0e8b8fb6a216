"""Nominatim's clients work by changing a URL."""

from urllib.parse import urlsplit
from xml.etree import ElementTree

import osmnx
import pytest
from geopy.geocoders import Nominatim
from playwright.sync_api import expect
from shapely import Point

from support import pbf
from support.county import County, spot
from support.paths import REPOSITORY

PACKAGES = REPOSITORY / "tests/node_modules"
AT_THE_HOUSE = dict(zip(("lat", "lon"), spot(51, 51), strict=True))


def ask(service, route, **parameters):
    return service.get(f"/nominatim/sample/{route}", **({"format": "jsonv2"} | parameters)).json()


def found_names(service, **parameters):
    return [place["name"] for place in ask(service, "search", **parameters)]


def test_geopy(service, county):
    domain = f"{urlsplit(service.origin).netloc}/nominatim/sample"
    geocoder = Nominatim(domain=domain, scheme="http", user_agent="tests", timeout=30, proxies={})
    for query in ("7 Long Road, Westby", {"street": "7 Long Road", "city": "Westby"}):
        found = geocoder.geocode(query, addressdetails=True)
        assert (found.latitude, found.longitude) == pytest.approx(spot(51, 51))
        assert found.address == "7;9, Long Road, Westby, Land"
    assert geocoder.reverse(spot(51, 51)).raw["address"] == {
        "house_number": "7;9",
        "road": "Long Road",
        "city": "Westby",
        "country": "Land",
        "country_code": "li",
    }
    assert geocoder.geocode("7 Long Road, Otherton") is None
    assert geocoder.geocode("Pizza", country_codes="de") is None
    assert geocoder.geocode("Pizza", featuretype="city") is None
    assert geocoder.geocode("Ring", geometry="wkt").raw["geotext"].startswith("POLYGON")
    assert geocoder.reverse((0, 0)) is None


def test_osmnx(service, monkeypatch):
    county = County()
    county.node("Westby", 50, 100, place="town")
    county.load(service)
    monkeypatch.setattr(osmnx.settings, "nominatim_url", f"{service.origin}/nominatim/sample/")
    monkeypatch.setattr(osmnx.settings, "use_cache", False)
    monkeypatch.setenv("no_proxy", "*")
    assert osmnx.geocode("7 Long Road") == pytest.approx(spot(51, 51))
    [outline] = osmnx.geocode_to_gdf("Westby, Land").geometry
    assert outline.contains(Point(spot(90, 190)[::-1]))
    assert not outline.contains(Point(spot(110, 190)[::-1]))
    by_id = osmnx.geocode_to_gdf(county.named["Eastby"].upper(), by_osmid=True)
    assert list(by_id["name"]) == ["Eastby"]


@pytest.fixture
def other_site(browser, serve, tiles):
    """A page of another origin, and the address of a service that lets it read."""
    service = serve("--cors", tiles.origin)
    County().load(service)
    page = browser.new_page()
    html = '<div id="map" style="height: 400px"></div>'
    page.route(f"{tiles.origin}/", lambda route: route.fulfill(content_type="text/html", body=html))
    page.context.grant_permissions(["local-network-access"])
    page.goto(f"{tiles.origin}/")
    yield page, service.origin
    page.close()


@pytest.mark.parametrize("api", ["nominatim", "photon"])
def test_the_geocoder_for_leaflet(api, other_site):
    page, origin = other_site
    page.add_script_tag(path="/usr/share/javascript/leaflet/leaflet.min.js")
    page.add_script_tag(path=PACKAGES / "leaflet-control-geocoder/dist/Control.Geocoder.js")
    url = f"{origin}/{api}/sample/" + ("api/" if api == "photon" else "")
    page.evaluate(
        """([api, serviceUrl]) => {
            const geocoder = L.Control.Geocoder[api]({serviceUrl});
            // A suggestion that is asked for meanwhile would drop the answer.
            const quiet = {showUniqueResult: false, suggestMinLength: 99};
            L.Control.geocoder({geocoder, collapsed: false, ...quiet})
                .on("markgeocode", event => { window.chosen = event.geocode.center; })
                .addTo(L.map("map").setView([47, 9], 12));
        }""",
        [api, url],
    )
    page.fill("input", "Chemist")
    page.press("input", "Enter")
    for event in ("mousedown", "click"):
        page.locator(".leaflet-control-geocoder-alternatives a").dispatch_event(event)
    chosen = page.wait_for_function("window.chosen").json_value()
    assert (chosen["lat"], chosen["lng"]) == pytest.approx(spot(105, 20))


def test_the_geocoder_for_maplibre(other_site):
    page, origin = other_site
    page.add_script_tag(
        path=PACKAGES / "@maplibre/maplibre-gl-geocoder/dist/maplibre-gl-geocoder.js"
    )
    page.evaluate(
        """url => new MaplibreGeocoder({
            async forwardGeocode({query}) {
                const asked = new URLSearchParams({q: query, format: "geojson"});
                const reply = await fetch(`${url}?${asked}`);
                const named = each => ({...each, place_name: each.properties.display_name});
                return {features: (await reply.json()).features.map(named)};
            },
        }, {}).addTo("#map")""",
        f"{origin}/nominatim/sample/search",
    )
    page.fill("input", "Chemist")
    page.press("input", "Enter")
    expect(page.locator(".suggestions li")).to_contain_text(["Eastby, Land"])


def test_each_format_has_the_same_place(service, county):
    details = {"q": "Ring", "addressdetails": 1, "extratags": 1, "namedetails": 1}
    [ring] = ask(service, "search.php", polygon_geojson=1, debug=0, **details)
    assert ring["geojson"]["type"] == "Polygon"
    assert 0 < ring["importance"] < 1
    expected = {
        "osm_type": "relation",
        "osm_id": int(county.named["Ring"][1:]),
        "category": "leisure",
        "type": "park",
        "place_rank": 30,
        "addresstype": "leisure",
        "display_name": "Ring, Eastby, Land",
        "address": {"leisure": "Ring", "city": "Eastby", "country": "Land", "country_code": "li"},
        "namedetails": {"name": "Ring"},
    }
    assert ring["boundingbox"] == ["47.0110000", "47.0190000", "9.0110000", "9.0190000"]
    [feature] = ask(service, "search", format="geojson", **details)["features"]
    for members in (ring, feature["properties"]):
        assert {name: members[name] for name in expected} == expected
    assert feature["bbox"] == [9.011, 47.011, 9.019, 47.019]
    assert ask(service, "search", format="json", q="Ring")[0]["class"] == "leisure"
    [feature] = ask(service, "search", format="geocodejson", **details)["features"]
    assert feature["properties"]["geocoding"]["admin"] == {"level8": "Eastby"}
    [place] = ElementTree.fromstring(
        service.get("/nominatim/sample/search", format="xml", **details).body
    )
    assert (place.get("display_name"), place.findtext("city")) == ("Ring, Eastby, Land", "Eastby")
    assert (
        ask(service, "lookup", osm_ids=f"N0,{county.named['Ring']},x")[0]["place_id"]
        == ring["place_id"]
    )
    assert service.get("/nominatim/sample/status").body == b"OK"
    assert ask(service, "status", format="json")["status"] == 0


def test_each_parameter_that_narrows_is_heeded(service, county):
    (south, west), (north, east) = spot(100, 0), spot(110, 30)
    viewbox = f"{east},{north},{west},{south}"
    assert found_names(service, q="Mall", viewbox=viewbox) == ["Mall"]
    assert found_names(service, q="Mall", viewbox=viewbox, bounded=1) == []
    assert found_names(service, q="Mall", countrycodes="AT,li") == ["Mall"]
    assert found_names(service, q="Mall", layer="address,railway") == []
    assert found_names(service, q="Mall", layer="poi") == ["Mall"]
    assert found_names(service, q="Westby", featureType="city") == ["Westby"]
    assert found_names(service, q="Westby", featureType="country") == []
    assert found_names(service, amenity="pharmacy", city="Eastby") == ["Chemist"]
    assert found_names(service, city="Mall") == found_names(service, q="?") == []
    [mall] = ask(service, "search", q="Mall")
    for excluded in (mall["place_id"], county.named["Mall"].upper()):
        assert found_names(service, q="Mall", exclude_place_ids=excluded) == []
    first = ElementTree.fromstring(
        service.get("/nominatim/sample/search", q="food", limit=1, format="xml").body
    )
    second = ElementTree.fromstring(service.follow(first.get("more_url")).body)
    assert first[0].get("osm_id") != second[0].get("osm_id")
    for wrong in ({"format": "html"}, {"layer": "shops"}, {"viewbox": "1,2"}, {"city": "Westby"}):
        service.get("/nominatim/sample/search", q="Mall", **wrong).problem(400)


def test_reverse_goes_by_zoom_and_layer(service, county):
    for zoom, kind in [(18, "building"), (17, "road"), (10, "city"), (3, "country")]:
        assert ask(service, "reverse", zoom=zoom, **AT_THE_HOUSE)["addresstype"] == kind
    lat, lon = spot(104, 20)
    assert ask(service, "reverse", lat=lat, lon=lon, layer="poi")["name"] == "Chemist"
    lat, lon = spot(510, 500)
    assert ask(service, "reverse", lat=lat, lon=lon, zoom=14)["name"] == "Farby"
    reply = ElementTree.fromstring(service.get("/nominatim/sample/reverse", **AT_THE_HOUSE).body)
    assert reply.findtext("addressparts/road") == "Long Road"
    assert ask(service, "reverse", lat=0, lon=0) == {"error": "Unable to geocode"}


def test_text_stays_text_in_xml(service):
    name = 'Odd <b> & "c"\x01'
    service.load(pbf.extract([pbf.Node(1, 47, 9, {"name": name, "amenity": "cafe", "a<": "'"})]))
    asked = {"format": "xml", "addressdetails": 1, "extratags": 1, "namedetails": 1, "q": name}
    [place] = ElementTree.fromstring(service.get("/nominatim/sample/search", **asked).body)
    assert place.findtext("amenity") == name.replace("\x01", " ")
    assert place.find("extratags/tag").attrib == {"key": "a<", "value": "'"}
