"""Density, markers and the grid on the map page."""

import itertools
import re

from playwright.sync_api import expect

from support import pbf, synthetic
from support.browsing import TOWN_NAMES, expect_places, expect_state, type_into, visit
from support.mercator import tile_of, tile_path

MARKED_ROW = "#places > tr[aria-selected='true']"


def test_the_map_opens_on_the_data_and_its_density_follows_the_filter(service, page):
    service.load(pbf.extract(synthetic.street(300)))
    tiles = [tile_path(tile_of(47.15, 9, zoom)) for zoom in range(8, 14)]
    with page.expect_response(lambda reply: reply.ok and any(t in reply.url for t in tiles)):
        visit(page, service)
    expect(page.locator(".density img.leaflet-tile-loaded").first).to_be_attached()
    expect(page.locator("path.place-dot")).to_have_count(0)
    with page.expect_response(re.compile(r"/tiles/sample/.*tag=amenity")) as filtered:
        type_into(page, "#tag", "amenity=cafe")
    assert filtered.value.ok


def test_markers_take_over_when_zoomed_in(town, page):
    page.route(
        re.compile(r"/near\?"),
        lambda route: route.fulfill(json={"engine": "local", "features": []}),
    )
    # With no list, no marker covers the dot.
    visit(page, town, view="16/47.002/9", tag="shop", lat=47.1, lon=9)
    expect(page.locator("path.place-dot")).to_have_count(1)
    expect(page.locator(".density img:visible")).to_have_count(0)
    page.click("path.place-dot")
    expect(page.locator("#detail")).to_contain_text("Mo-Fr 08:00-18:00")


def test_density_stays_while_too_many_places_are_in_view(service, page):
    tags = [{"shop": "florist"}] + [{"amenity": "bench"}] * 1000
    service.load(pbf.extract([pbf.Node(i, 47 + i / 1e6, 9, t) for i, t in enumerate(tags, 1)]))
    visit(page, service, view="16/47/9", tag="amenity", all=1)
    expect(page.locator("path.place-dot")).to_have_count(1000)
    type_into(page, "#tag", "")
    expect(page.locator("path.place-dot")).to_have_count(0)
    expect(page.locator(".density img.leaflet-tile-loaded").first).to_be_visible()


def test_rows_and_markers_mark_each_other(town, page):
    visit(page, town, lat=47, lon=9, view="17/47.002/9")
    expect_places(page, TOWN_NAMES)
    markers = page.locator(".place-marker")

    page.locator("#places > tr").nth(1).click()
    expect(markers.nth(1)).to_have_class(re.compile(r"\bselected\b"))
    for text in ("shop", "florist", "opening_hours", "Mo-Fr 08:00-18:00"):
        expect(page.locator("#detail")).to_contain_text(text)
    expect(page.locator("#detail a[href$='openstreetmap.org/node/2']")).to_be_visible()

    markers.nth(2).click()
    expect(page.locator(MARKED_ROW)).to_contain_text("Bohne")
    expect(page.locator(".place-marker.selected")).to_have_count(1)


def test_a_tables_row_has_no_link_to_osm(service, page):
    service.load(b"name,lat,lon,owner\nKiosk,47.001,9,Anna\n")
    visit(page, service, lat=47, lon=9)
    page.click("#places > tr")
    expect(page.locator("#detail")).to_contain_text("Anna")
    expect(page.locator("#detail a[href*='openstreetmap.org']")).to_have_count(0)


def test_more_rows_load_through_next(service, page):
    service.load(pbf.extract(synthetic.street(45)))
    visit(page, service, lat=47, lon=9)
    for shown in (20, 40):
        expect(page.locator("#places > tr")).to_have_count(shown)
        with page.expect_request(re.compile(r"/near\?.*next=")):
            page.click("#more")
    expect_places(page, [f"Cafe {i}" for i in range(45)])
    expect(page.locator("#more")).to_be_hidden()


def test_the_keyboard_alone_asks_and_marks(town, page):
    visit(page, town, view="14/47/9")
    expect_places(page, TOWN_NAMES)

    def tab_to(selector):
        for _ in range(8):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    page.locator("#map").press("ArrowDown")
    expect(page.locator("#ask-centre")).to_be_visible()
    for key in ("Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect_state(page, "pin")
    expect(page.locator("#status")).to_contain_text("3 places")
    page.focus("#search")
    tab_to("#places > tr:first-child")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(MARKED_ROW)).to_contain_text("Rosa")
    assert expect_state(page, "place") == "n2"
    expect(page.locator("#detail")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator("#places > tr").nth(1)).to_be_focused()


def test_markers_never_cover_each_other(service, page):
    service.load(pbf.extract(synthetic.street(20)))
    visit(page, service, lat=47, lon=9, view="13/47/9")
    expect(page.locator(".place-marker")).to_have_count(20)
    shown = page.locator(".place-marker:visible")
    tops = sorted(marker.bounding_box()["y"] for marker in shown.all())
    assert all(b - a >= 28 for a, b in itertools.pairwise(tops))
    others = shown.evaluate_all("all => all.map(marker => Number(marker.dataset.others ?? 0))")
    assert len(tops) + sum(others) == 20
