"""Regions and SQL on the map page."""

import re

import pytest
from playwright.sync_api import expect
from shapely import box

from support import regions, texts
from support.browsing import QUARTERS, TOWN_NAMES, expect_places, expect_state, open_tab, visit
from support.waiting import eventually

pytestmark = pytest.mark.slow


def run_sql(page, statement):
    page.fill("#sql", statement)
    page.click("#sql-run")


def test_regions_are_shaded_by_count_and_narrow_the_question(town, page):
    (_, north), south = QUARTERS
    town.put_regions(regions.geojson([(texts.MARKUP, north), south])).json()
    visit(page, town, lat=47, lon=9)
    expect_places(page, TOWN_NAMES)
    open_tab(page, "regions")
    page.select_option("#regions", "zones")
    rows = page.locator("#region-counts tr:has(td)")
    expect(rows).to_contain_text([re.compile(r"alert\(1\)>\s*2"), re.compile(r"South\s*1")])
    expect(page.locator("path.region")).to_have_count(2)
    shades = page.locator("path.region").evaluate_all(
        "all => all.map(shape => getComputedStyle(shape)).map(s => s.fill + s.fillOpacity)"
    )
    assert shades[0] != shades[1]
    expect(page.locator("img[src='x']")).to_have_count(0)

    rows.nth(1).click()
    assert expect_state(page, "within") == "zones/South"
    expect_places(page, ["Café Central"])
    expect(page.locator("path.region")).to_have_count(0)
    page.click("#active button:has-text('In South')")
    expect_places(page, TOWN_NAMES)


def test_sql_rows_reach_the_map_when_they_have_coordinates(town, page):
    visit(page, town)
    open_tab(page, "sql")
    run_sql(page, "SELECT name, lat, lon FROM town ORDER BY lat")
    expect(page.locator("#sql-rows tr:has(td)")).to_contain_text(TOWN_NAMES)
    expect(page.locator("path.sql-dot")).to_have_count(3)

    run_sql(page, f"SELECT '{texts.MARKUP}' AS \"{texts.MARKUP}\"")
    expect(page.locator("#sql-rows tr:has(td)")).to_contain_text([texts.MARKUP])
    expect(page.locator("path.sql-dot, img[src='x']")).to_have_count(0)

    run_sql(page, "SELECT absent FROM town")
    reason = town.sql("SELECT absent FROM town").problem(400)
    expect(page.locator("#sql-status")).to_contain_text(reason)
    expect(page.locator("#sql-rows td")).to_have_count(0)


def test_sql_from_a_link_waits_to_be_run(town, page):
    asked = []
    page.on("request", lambda request: asked.append(request.method))
    visit(page, town, tab="sql", sql="SELECT 6 * 7")
    expect(page.locator("#sql")).to_have_value("SELECT 6 * 7")
    expect(page.locator(".density img.leaflet-tile-loaded, path.place-dot").first).to_be_attached()
    assert "POST" not in asked
    page.click("#sql-run")
    expect(page.locator("#sql-rows td")).to_have_text("42")
    assert asked.count("POST") == 1


def test_without_hive_there_is_no_engine_to_choose(town, page):
    assert town.get("/datasets").json()["engines"] == ["local"]
    visit(page, town, lat=47, lon=9)
    expect(page.locator("#engine-used")).to_contain_text("local")
    expect(page.locator("#engine")).to_be_hidden()


def test_regions_are_added_counted_like_the_list_and_removed(town, screen):
    visit(screen, town, lat=47, lon=9, radius="250", tab="regions")
    screen.click("#regions-add")
    file = {
        "name": "Town Zones.geojson",
        "mimeType": "text/plain",
        "buffer": regions.geojson(QUARTERS[:1]),
    }
    screen.set_input_files("#regions-file", file)
    screen.click("#regions-form button")
    expect(screen.locator("#region-counts tr")).to_have_text([re.compile(r"North\s*1")])
    expect(screen.locator("#region-outside-count")).to_have_text("1")
    expect(screen.locator("#legend")).to_be_visible()
    answer = town.get("/count", lat=47, lon=9, radius=250, by="regions:town_zones").json()
    assert (answer["count"], answer["outside"]) == (2, 1)

    screen.click("#regions-remove")
    screen.click("#confirm-yes")
    expect(screen.locator("path.region")).to_have_count(0)
    assert town.get("/regions").json()["regions"] == []


def test_sql_hints_at_the_tables_and_can_be_stopped(town, page):
    visit(page, town, tab="sql")
    expect(page.locator("#sql-hint")).to_contain_text(re.compile(r"town\s+Columns: .*lat.*amenity"))
    run_sql(
        page,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    )
    with page.expect_event("requestfailed"):
        page.click("#sql-stop")
    expect(page.locator("#sql-status")).to_have_text("Stopped.")
    eventually(town.is_idle, "the statement ends")


def test_an_extract_is_counted_by_its_own_boundaries(towns, screen):
    visit(screen, towns.service, search="cafes")
    open_tab(screen, "regions")
    rows = screen.locator("#region-counts tr")
    expect(rows).to_have_text([re.compile(r"Westby\s*2"), re.compile(r"Eastby\s*1")])
    expect(screen.locator("path.region")).to_have_count(2)
    rows.last.press("Enter")
    expect_places(screen, ["Roast"])


def test_a_region_on_the_far_side_of_the_world_paints_no_band(town, page):
    town.put_regions(regions.geojson([("Far", box(-175, 0, -165, 10)), *QUARTERS])).json()
    visit(page, town, tab="regions")
    expect(page.locator("path.region")).to_have_count(3)

    def is_zoomed_out():
        # The map ignores a key while it is still zooming.
        page.locator("#map").press("-")
        return re.search("view=[0-3]/", page.evaluate("location.search"))

    eventually(is_zoomed_out, "the whole world is in view")
    widths = page.locator("path.region").evaluate_all("all => all.map(p => p.getBBox().width)")
    assert max(widths) < 100


def test_sql_has_the_whole_panel_and_leaves_nothing_behind(town, screen):
    visit(screen, town, lat=47, lon=9)
    open_tab(screen, "sql")
    run_sql(screen, "SELECT name, lat, lon FROM town")
    expect(screen.locator("path.sql-dot")).to_have_count(3)
    assert screen.locator("#panel-sql .scroll").bounding_box()["height"] > 120
    expect(screen.locator("#search")).to_be_hidden()
    screen.go_back()
    expect_places(screen, TOWN_NAMES)
    expect(screen.locator("#places > tr").first).to_be_visible()
    expect(screen.locator("path.sql-dot")).to_have_count(0)


def test_an_address_is_not_counted_by_region(towns, page):
    visit(page, towns.service, search="7 Valley Road", tab="regions")
    expect(page.locator("#regions-status")).to_contain_text("cannot be counted")
