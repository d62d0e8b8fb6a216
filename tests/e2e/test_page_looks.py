"""The map page on a phone, in the dark and under its policy, with screenshots to look at."""

import io
import re

from PIL import Image, ImageStat
from playwright.sync_api import expect

from support import extracts, geonames, manual, regions
from support.browsing import TOWN_NAMES, expect_places, pick_file, settle, visit
from support.packing import zipped
from support.paths import RELEASE_BINARY, REPOSITORY
from support.program import Program

SCREENSHOTS = REPOSITORY / "build/screenshots"
PHONE = {"width": 375, "height": 667}


def test_the_policy_is_strict(service, tiles):
    policy = service.get("/", f="html").headers["Content-Security-Policy"]
    rules = {name: sources for name, *sources in map(str.split, policy.strip("; ").split(";"))}
    assert rules["default-src"] in (["'none'"], ["'self'"])
    assert rules.get("script-src", rules["default-src"]) == ["'self'"]
    assert rules["frame-ancestors"] in (["'none'"], ["'self'"])
    assert "unsafe" not in policy
    sources = {source.rstrip("/") for listed in rules.values() for source in listed}
    assert sources <= {"'none'", "'self'", "data:", "blob:", tiles.origin}


def test_a_phone_shows_map_and_rows_without_sideways_scrolling(town, page):
    page.set_viewport_size(PHONE)
    visit(page, town, lat=47, lon=9)
    expect_places(page, TOWN_NAMES)
    expect(page.locator(".place-marker").first).to_be_in_viewport()
    assert page.locator("#map").bounding_box()["width"] >= PHONE["width"] * 0.9
    page.locator("#places > tr").nth(1).click()
    expect(page.locator("#detail")).to_contain_text("florist")
    for tab in ("places", "regions", "sql"):
        page.click(f"#tab-{tab}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_page_follows_the_colour_scheme(town, page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        picture = Image.open(io.BytesIO(page.locator("#places").screenshot(animations="disabled")))
        return ImageStat.Stat(picture.convert("L")).median[0]

    visit(page, town, lat=47, lon=9)
    expect_places(page, TOWN_NAMES)
    assert brightness("dark") < 80 < 180 < brightness("light")


def load_world(service, rng):
    cities = extracts.DATA / "tables/cities1000.txt.gz"
    borders = {path.name: path.read_bytes() for path in extracts.DATA.glob("borders/ne_50m_*")}
    if cities.exists() and borders:
        table, shapes = cities.read_bytes(), zipped(borders)
    else:
        table = geonames.dump(geonames.made_up(rng))
        shapes = regions.zipped_shapefile(manual.BORDERS)
    service.load(table, "cities")
    service.put_regions(shapes, "countries", label="NAME").json()


def test_each_view_is_saved_as_a_screenshot(serve, page, data, rng):
    def save(name):
        expect(page.locator(".density img:not(.leaflet-tile-loaded)")).to_have_count(0)
        # Leaflet fades tiles in by script, which Playwright cannot skip.
        expect(page.locator("img.leaflet-tile-loaded:not([style*='opacity: 1'])")).to_have_count(0)
        settle(page)
        page.screenshot(path=SCREENSHOTS / f"{name}.png", animations="disabled")

    service = serve(program=Program(RELEASE_BINARY, checks={}))
    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    save("empty")

    pick_file(page, "download.osm.pbf", b"<!DOCTYPE html><html><h1>Not found</h1></html>")
    expect(page.locator("#import-error")).to_contain_text("HTML")
    save("error")

    page.reload()
    expect(page.locator("#import")).to_be_visible()
    with data.lease("helsinki"):
        pick_file(page, "helsinki.osm.pbf", extracts.helsinki().read_bytes())
        expect(page.locator("#import-status")).to_contain_text(re.compile("queue|wait", re.I))
        save("importing")
    expect(page.locator("#dataset")).to_have_value("helsinki")

    visit(page, service, lat=60.1699, lon=24.9434, radius="400", view="15/60.1715/24.9445")
    expect(page.locator("#places > tr")).to_have_count(20)
    page.locator("#places > tr").first.click()
    expect(page.locator("#detail")).to_be_visible()
    save("city")
    page.emulate_media(color_scheme="dark")
    save("dark")
    page.emulate_media(color_scheme="light")

    desktop = page.viewport_size
    page.set_viewport_size(PHONE)
    page.reload()
    expect(page.locator("#places > tr")).to_have_count(20)
    save("phone")

    page.set_viewport_size(desktop)
    load_world(service, rng)
    visit(page, service, dataset="cities", regions="countries", tab="regions")
    expect(page.locator("#region-counts td").first).to_be_visible()
    expect(page.locator("path.region").first).to_be_attached()
    save("world")
