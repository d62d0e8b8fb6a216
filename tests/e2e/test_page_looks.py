"""The map page on a phone, in the dark and under its policy, with screenshots to look at."""

import io

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from support import extracts, geonames, manual, regions
from support.browsing import (
    PHONE,
    QUARTERS,
    TOWN_NAMES,
    drop_file,
    expect_places,
    import_file,
    open_more,
    open_tab,
    pick_file,
    press_on_card,
    row,
    settle,
    visit,
)
from support.county import County, spot
from support.packing import zipped
from support.paths import RELEASE_BINARY, REPOSITORY
from support.program import Program

pytestmark = pytest.mark.slow

SCREENSHOTS = REPOSITORY / "build/screenshots"
AXE = REPOSITORY / "tests/node_modules/axe-core/axe.min.js"


def assert_accessible(page):
    results = page.evaluate("axe.run()")["violations"]
    serious = [each for each in results if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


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
    expect(page.locator("#detail")).to_contain_text("Florist")
    page.click("#detail-close")
    for tab in ("places", "regions", "sql"):
        open_tab(page, tab)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_page_follows_the_colour_scheme(town, page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        picture = Image.open(io.BytesIO(page.locator("#places").screenshot(animations="disabled")))
        return ImageStat.Stat(picture.convert("L")).median[0]

    visit(page, town, lat=47, lon=9)
    expect_places(page, TOWN_NAMES)
    assert brightness("dark") < 80 < 180 < brightness("light")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation(service, county, screen, scheme):
    service.put_regions(regions.geojson(QUARTERS)).json()
    screen.emulate_media(color_scheme=scheme)
    screen.add_init_script(path=AXE)
    visit(screen, service, regions="zones", radius="50km", open_at="2026-03-02T18:00")
    for act, shown in [
        (lambda: screen.click("#places > tr:has-text('Pizza')"), "#week .today"),
        (lambda: (screen.click("#detail-close"), screen.fill("#search", "b")), "#suggestions"),
        (lambda: (screen.press("#search", "Escape"), open_more(screen)), "#radius"),
        (lambda: screen.click("#route-draw"), "#route-done"),
        (lambda: open_tab(screen, "regions"), "#legend"),
        (lambda: open_tab(screen, "sql"), "#sql-hint"),
        (lambda: drop_file(screen, "sample.csv", b"name,lat,lon\nA,1,2\n"), "#import-clash"),
        (lambda: screen.click("#datasets-open"), "#dataset-list h3"),
    ]:
        act()
        expect(screen.locator(shown)).to_be_visible()
        assert_accessible(screen)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_none_in_travel_editing_or_a_refused_file(towns, screen, scheme):
    screen.emulate_media(color_scheme=scheme)
    screen.add_init_script(path=AXE)
    visit(screen, towns.service, search="best cafes in Westby on foot")
    sheet = "Kunde,Straße\nA,Valley Road 7\nB,Nowhere 1\n".encode("cp1252")
    for act, shown in [
        (lambda: None, "#notes p"),
        (lambda: (row(screen, "Bean").click(), press_on_card(screen, "Directions")), "#steps"),
        (lambda: pick_file(screen, "sheet.csv", sheet), "#import-choices"),
        (lambda: screen.get_by_text("Western").click(), "#import-geocode"),
        (lambda: screen.get_by_text("See which").click(), "#bad-rows"),
        (lambda: (screen.keyboard.press("Escape"), screen.click("#import-start")), "#import-bad"),
        (lambda: screen.click("#place-add"), "#editor"),
        (lambda: (screen.keyboard.type("C"), screen.click("#editor-save")), "#notice"),
    ]:
        act()
        expect(screen.locator(shown)).to_be_visible()
        assert_accessible(screen)


@pytest.mark.parametrize("base_map", ["none", "broken"])
def test_without_a_base_map_the_datasets_own_streets_are_drawn(serve, page, tiles, base_map):
    service, tiles.broken = serve(*(["--tile-url", "none"] if base_map == "none" else [])), True
    County().load(service)

    def colour(east, north):
        visit(page, service, view="18/{}/{}".format(*spot(east, north)), tag="absent", lat=0, lon=0)
        await_tiles(page)
        picture = Image.open(io.BytesIO(page.locator("#map").screenshot())).convert("RGB")
        return picture.getpixel((picture.width // 2, picture.height // 2))

    assert colour(70, 55) == (255, 255, 255)
    assert colour(120, 120) == (0xCF, 0xE5, 0xBF)


def await_tiles(page):
    expect(page.locator(".sketch canvas")).not_to_have_count(0)
    expect(
        page.locator(":is(.sketch, .density) .leaflet-tile:not(.leaflet-tile-loaded)")
    ).to_have_count(0)
    # Leaflet fades tiles in by script, which Playwright cannot skip.
    expect(page.locator(".leaflet-tile-loaded:not([style*='opacity: 1'])")).to_have_count(0)
    settle(page)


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


def test_each_view_is_saved_as_a_screenshot(serve, page, rng):
    def save(name):
        await_tiles(page)
        page.screenshot(path=SCREENSHOTS / f"{name}.png", animations="disabled")

    service = serve("--tile-url", "none", program=Program(RELEASE_BINARY, checks={}))
    visit(page, service)
    import_file(page, "helsinki.osm.pbf", extracts.helsinki().read_bytes())
    expect(page.locator("#places > tr")).to_have_count(20)
    save("first")
    page.fill("#search", "stockm")
    expect(page.locator("#suggestions")).to_contain_text("Stockmann")
    save("search")
    pick_file(page, "helsinki.csv", b"name,lat,lon\nKiosk,60.17,24.94\nStall,60.168,24.95\n")
    expect(page.locator("#import-clash")).to_be_visible()
    save("preview")

    visit(
        page, service, search="cafes within 5 minutes' walk of Ateneum", open_at="2026-03-02T12:00"
    )
    page.locator("#places > tr").nth(6).click()
    expect(page.locator("#week")).to_contain_text("Monday")
    save("card")
    page.emulate_media(color_scheme="dark")
    save("dark")
    page.emulate_media(color_scheme="light")

    desktop = page.viewport_size
    page.set_viewport_size(PHONE)
    visit(page, service)
    expect(page.locator("#places > tr")).to_have_count(20)
    save("phone")

    page.set_viewport_size(desktop)
    load_world(service, rng)
    visit(page, service, dataset="cities", regions="countries", tab="regions")
    expect(page.locator("#region-counts td").first).to_be_visible()
    expect(page.locator("path.region").first).to_be_attached()
    save("world")
