"""Finding places on the map page with no knowledge of tags, on a desktop and a phone."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from support.browsing import (
    TOWN_NAMES,
    download,
    drop_file,
    expect_answer,
    expect_places,
    expect_state,
    open_more,
    state_in_url,
    type_into,
    visit,
)
from support.client import ids
from support.county import spot

pytestmark = pytest.mark.slow

HERE = dict(zip(("lat", "lon"), spot(13, 13), strict=True))


def test_the_first_screen_has_real_places_with_icons_and_no_raw_ids(service, county, screen):
    visit(screen, service)
    point = {name: expect_state(screen, name) for name in ("lat", "lon")}
    expect_answer(screen, service.near(**point, category="poi", limit=20))
    expect(screen.locator("#places")).not_to_contain_text("Lamp")
    row = screen.locator("#places > tr", has_text="Pizza")
    expect(row).to_contain_text(re.compile(r"\d k?m(Open|Closed)"))
    assert "maki-restaurant" in row.locator(".icon").get_attribute("style")

    visit(screen, service, all=1, **HERE)
    expect(screen.locator("#places")).to_contain_text("Long Road 7;9")
    expect(screen.locator("#places")).not_to_contain_text(county.named["house"])


def test_a_kind_a_name_an_address_and_coordinates_are_found(service, county, screen):
    visit(screen, service, **HERE)
    screen.fill("#search", "pharm")
    screen.click("#suggestions li:has-text('Pharmacy')")
    expect_answer(screen, service.near(**HERE, category="amenity/pharmacy"))
    type_into(screen, "#search", "bakery")
    expect_places(screen, ["Both"])
    type_into(screen, "#search", "Xyzzy")
    expect(screen.locator("#status")).to_contain_text("nothing was found")
    type_into(screen, "#search", "Books")
    expect(screen.locator("#places > tr").first).to_contain_text("Books")

    screen.fill("#search", "7 Long Road")
    expect(screen.locator("#suggestions li").first).to_contain_text("Long Road 7")
    for key in ("ArrowDown", "Enter"):
        screen.keyboard.press(key)
    assert expect_state(screen, "place") == ids(service.search("7 Long Road"))[0]
    expect(screen.locator("path.outline")).to_be_attached()


@pytest.mark.parametrize(
    "text", ["47.005, -9.01", "47,005 -9,01", "47°0'18\"N 9°0'36\"W", "W9.01 N47.005"]
)
def test_pasted_coordinates_move_the_point(town, page, text):
    visit(page, town)
    type_into(page, "#search", text)
    expect(page).to_have_url(re.compile("lat=47.005000&lon=-9.010000"))


def test_places_are_narrowed_to_those_open_at_a_time(service, county, screen):
    visit(screen, service, **HERE)
    expect(screen.locator("#places > tr").first).to_be_visible()
    open_more(screen)
    screen.fill("#open_at", "2026-03-02T17:30")
    expect_answer(screen, service.near(**HERE, open_at="2026-03-02T17:30"))
    screen.click("#places > tr:has-text('Pizza')")
    expect(screen.locator("#detail")).to_contain_text("Open until Tuesday 01:00")
    expect(screen.locator("#week")).to_contain_text("Monday17:00–01:00TuesdayClosed")
    screen.keyboard.press("Escape")
    with screen.expect_response(re.compile(r"/near\?.*open_at=now")) as asked:
        screen.click("#open-now")
    expect(screen.locator("#places > tr")).to_have_count(len(asked.value.json()["features"]))


def test_a_card_leaves_its_marker_in_view_and_leads_with_what_matters(service, screen):
    service.load(
        b"name,lat,lon,phone,website,addr:street\nFar,47.01,9.01,+1 23,https://a.example,High St\n"
    )
    visit(screen, service, lat=47, lon=9, view="16/47/9")
    screen.click("#places > tr")
    expect(screen.locator("#detail dl").first.locator("dt")).to_have_text(
        ["Address", "Phone", "Website"]
    )
    expect(screen.locator("#detail a[href='tel:+123']")).to_be_visible()
    screen.locator(".place-marker.selected").click(trial=True)


def test_a_click_tells_the_address_and_a_double_click_only_zooms(service, county, screen):
    lat, lon = spot(51, 49)
    visit(screen, service, view=f"17/{lat}/{lon}", **HERE)
    expect(screen.locator("#places > tr").first).to_be_attached()
    screen.dblclick("#map")
    expect(screen).to_have_url(re.compile("view=18/"))
    screen.wait_for_timeout(600)  # longer than the page waits for a second click
    assert float(state_in_url(screen)["lat"]) == HERE["lat"]
    screen.click("#map")
    (found,) = service.get("/reverse", lat=lat, lon=lon).json()["features"]
    street_and_town = found["properties"]["label"].split(", ")[:2]
    expect(screen.locator("#address")).to_have_text(", ".join(street_and_town))


def test_a_drawn_route_lists_what_lies_along_it(service, county, screen):
    lat, lon = spot(85, 20)
    visit(screen, service, view=f"15/{lat}/{lon}")
    open_more(screen)
    screen.click("#route-draw")
    size = screen.locator("#map").bounding_box()
    for offset, pattern in [(160, "route="), (-160, "route=[^&]*%7E")]:
        screen.click(
            "#map", position={"x": size["width"] / 2 + offset, "y": size["height"] / 2 + 25}
        )
        expect(screen).to_have_url(re.compile(pattern))
    screen.click("#route-done")
    positions = [list(map(float, p.split("_"))) for p in state_in_url(screen)["route"].split("~")]
    route = json.dumps({"type": "LineString", "coordinates": positions})
    expect_answer(
        screen, service.request("POST", "/along", route, radius=200, category="poi").json()
    )


def test_a_long_dropped_route_survives_a_reload_and_downloads(town, screen):
    points = "".join(f'<trkpt lat="{47.004 - i / 1e5}" lon="9"/>' for i in range(400))
    visit(screen, town)
    expect(screen.locator("#places > tr")).to_have_count(3)
    drop_file(screen, "walk.gpx", f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>".encode())
    expect_state(screen, "route")
    screen.reload()
    expect_places(screen, TOWN_NAMES[::-1])
    rows = csv.DictReader(io.StringIO(download(screen, "#download")))
    assert [row["name"] for row in rows] == TOWN_NAMES[::-1]
    assert list(town.datasets()) == ["town"]


def test_distances_are_read_as_people_write_them(town, page):
    visit(page, town, lat=47, lon=9)
    for text, count in [("1KM", 3), ("0,15 km", 1), ("1,500 m", 3), ("250", 2)]:
        type_into(page, "#radius", text)
        expect_places(page, TOWN_NAMES[:count])
    type_into(page, "#radius", "1,500 km")
    expect(page.locator("#radius-error")).to_contain_text("1500 or 1.500")


def test_work_shows_and_a_failure_can_be_tried_again(town, page):
    held = []
    page.route(re.compile(r"/near\?"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"/near\?")):
        visit(page, town, lat=47, lon=9)
    expect(page.locator("#results")).to_have_attribute("aria-busy", "true")
    expect(page.locator("#status")).to_have_text("Searching…")
    held[0].fulfill(status=429, json={"detail": "Too busy."})
    expect(page.locator("#status")).to_have_text("Too busy.")
    page.unroute_all()
    page.click("#retry")
    expect_places(page, TOWN_NAMES)
