"""The page holds one question, and changing one part of it keeps the others."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from support import pbf
from support.browsing import (
    await_answer,
    click_map,
    download,
    drop_file,
    expect_parts,
    expect_places,
    expect_state,
    open_more,
    press_on_card,
    row,
    search,
    settle,
    state_in_url,
    type_into,
    visit,
)
from support.valley import EASTBY, near
from support.waiting import eventually

pytestmark = pytest.mark.slow

WEST, EAST = (0, 0), (EASTBY, 0)
CAFES_FROM_WEST = ["Bean", "Crumb", "Roast"]


def begin(page, towns, spot=WEST, **state):
    visit(page, towns.service, **near(towns, spot, **state))
    await_answer(page)


def downloaded_names(page):
    return [each["name"] for each in csv.DictReader(io.StringIO(download(page, "#download")))]


def stand_at(page, towns, spot):
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation(
        dict(zip(("latitude", "longitude"), towns.position(spot), strict=True))
    )


def test_a_town_in_the_text_stays_in_the_list_the_download_and_the_next_search(towns, screen):
    begin(screen, towns)
    search(screen, "restaurants in Eastby")
    expect_places(screen, ["Old Mill", "Maki"])
    expect_parts(screen, ["In Eastby"])
    expect(screen.locator("#search")).to_have_value("restaurants")
    assert sorted(downloaded_names(screen)) == ["Maki", "Old Mill"]
    search(screen, "hotels")
    expect_places(screen, ["Riverside"])
    screen.click("#active button")
    expect_places(screen, ["Riverside", "Hilltop"])


@pytest.mark.parametrize("text", ["Kiosk", "Kiosc"])
def test_every_match_keeps_the_origin_and_gives_way_to_the_next_search(service, page, text):
    rows = "".join(f"Kiosk {i},{i / 100},9\n" for i in range(80))
    service.load(f"name,lat,lon\nBakery,1,9\n{rows}".encode())
    visit(page, service, search=text, lat=2, lon=9)
    page.get_by_text("Show every match").click()
    expect(page.locator("#download")).to_have_text("Download 80")
    expect_parts(page, ["Name has “Kiosk”"])
    assert state_in_url(page)["lat"] == "2"
    search(page, "Bakery")
    expect_places(page, ["Bakery"])


@pytest.mark.parametrize(
    ("text", "names"), [("coffee", CAFES_FROM_WEST), ("Fresco", ["Fresco"] * 2)]
)
def test_a_search_survives_each_way_of_moving_the_point(towns, screen, text, names):
    begin(screen, towns)
    search(screen, text)
    expect_places(screen, names)
    stand_at(screen, towns, EAST)

    def pan_and_ask():
        screen.locator("#map").press("ArrowLeft")
        screen.click("#ask-centre")

    for move in (lambda: screen.click("#locate"), pan_and_ask, lambda: click_map(screen, 150, 60)):
        before = state_in_url(screen)["lon"]
        move()
        expect(screen).not_to_have_url(re.compile(f"lon={before}(&|$)"))
        await_answer(screen)
        expect(screen.locator("#search")).to_have_value(text)
        expect(screen.locator("#places > tr")).to_have_count(len(names))


def test_a_route_survives_a_name_and_a_click(towns, page):
    route = "~".join("{1}_{0}".format(*towns.position(spot)) for spot in ((0, 0), (0, 500)))
    begin(page, towns, route=route)
    search(page, "Fresco")
    expect_places(page, ["Fresco"])
    click_map(page, 200, 100)
    expect(page.locator("#notice")).to_contain_text("follows the route")
    expect_parts(page, ["Within 200 m of the route"])
    assert state_in_url(page)["route"] == route


def test_a_kind_is_sought_around_the_open_place_or_where_the_map_has_gone(towns, page):
    begin(page, towns)
    search(page, "Riverside")
    expect(page.locator("#detail h2")).to_have_text("Riverside")
    search(page, "cafes")
    expect_places(page, ["Roast", "Bean", "Crumb"])
    expect_parts(page, ["From Riverside"])

    begin(page, towns, zoom=14, category="amenity/cafe")
    page.mouse.move(1200, 500)
    page.mouse.down()
    page.mouse.move(1200 - 460, 500, steps=5)
    page.wait_for_timeout(100)  # so that the map does not glide on
    page.mouse.up()
    expect(page.locator("#ask-centre")).to_be_visible()
    type_into(page, "#radius", "1 km")
    expect_places(page, ["Roast"])


def test_near_me_asks_the_browser(towns, page):
    begin(page, towns)
    stand_at(page, towns, EAST)
    search(page, "cafes near me")
    expect_places(page, ["Roast", "Bean", "Crumb"])
    expect_parts(page, ["From where you are"])
    expect(page.locator("#notes")).to_be_empty()


def test_the_place_after_near_is_named_and_marked(towns, screen):
    begin(screen, towns)
    search(screen, "sushi near Market Square")
    expect_places(screen, ["Maki", "Nori"])
    expect(screen.locator("#status")).to_contain_text("from Market Square")
    expect(screen.locator("#address")).to_have_text("Market Square")
    expect(screen.locator("path.origin")).to_be_in_viewport()
    assert float(state_in_url(screen)["lon"]) == pytest.approx(towns.position(EAST)[1], abs=1e-5)


def test_words_that_were_left_out_and_doubts_are_told(towns, page):
    begin(page, towns)
    search(page, "cafes in Narnia")
    expect(page.locator("#notes")).to_contain_text("Left out of the search: “in”, “Narnia”")
    search(page, "Riversde")
    expect(page.locator("#notes")).to_contain_text("No match is certain")
    expect(page.locator("#detail")).to_be_hidden()


def test_hours_go_by_the_clock_of_the_place(towns, browser):
    with browser.new_context(timezone_id="Pacific/Auckland") as abroad:
        page = abroad.new_page()
        begin(page, towns, open_at="2026-03-02T17:30")
        row(page, "Remedy").click()
        expect(page.locator("#detail")).to_contain_text("Open until 18:00")
        expect(page.locator("#week")).to_contain_text(re.compile(r"Local time\d\d:\d\d, Europe/"))
        page.click("#open-now")
        expect(page.locator("#notes")).to_contain_text("It is ")
        shown = re.search(r"\d\d:\d\d", page.text_content("#notes"))[0]
        at_home = page.evaluate("new Date().getHours()")
        assert (at_home - int(shown[:2])) % 24 in range(10, 14)


def test_open_now_says_what_it_leaves_out_and_spares_addresses(towns, screen):
    begin(screen, towns, category="amenity/cafe")
    screen.click("#open-now")
    expect_places(screen, ["Bean"])
    expect(screen.locator("#notes")).to_contain_text("hours are not known are left out")
    search(screen, "Hilltop")
    expect(screen.locator("#notes")).to_contain_text("leave out Hilltop")
    expect(screen.locator("#detail h2")).to_have_text("Hilltop")
    screen.click("#detail-close")
    search(screen, "7 Valley Road")
    expect_places(screen, ["Valley Road 7"])
    expect(screen).to_have_url(re.compile("view=18/"))


def test_what_is_set_under_more_stays_in_sight_and_brings_no_trees(towns, screen):
    begin(screen, towns)
    type_into(screen, "#where", "name LIKE '%O%' OR name LIKE 'B%'")
    type_into(screen, "#radius", "2 miles")
    screen.click("#advanced-open")
    expect_parts(screen, ["Points of interest", re.compile("name LIKE"), "Within 3.2 km"])
    expect(row(screen, "Bean")).to_be_visible()
    expect(row(screen, "Old Oak")).to_have_count(0)
    screen.click("#active [name=poi]")
    expect(row(screen, "Old Oak")).to_have_count(1)


@pytest.mark.parametrize("joint", ["&", " and ", " & ", ", ", " AND "])
def test_tags_are_joined_as_people_join_them(towns, page, joint):
    begin(page, towns)
    type_into(page, "#tag", f"amenity=cafe{joint}wheelchair = yes")
    expect_places(page, ["Bean"])


def test_a_value_may_hold_a_joint(service, page):
    service.load(b"name,lat,lon\nSalt and Pepper,1,1\nB & Q,1,2\n")
    for name in ("Salt and Pepper", "B & Q"):
        visit(page, service)
        type_into(page, "#tag", f"name={name}")
        expect_places(page, [name])


def test_travel_gives_minutes_an_area_and_the_way(towns, screen):
    begin(screen, towns, category="amenity/cafe")
    screen.select_option("#travel", "walk")
    expect_places(screen, ["Bean", "Crumb"])
    expect(row(screen, "Crumb")).to_contain_text("7 min")
    expect(screen.locator("path.reach")).to_be_in_viewport()
    screen.select_option("#minutes", "5")
    expect_parts(screen, ["Cafe", "5 min on foot"])
    expect_places(screen, ["Bean"])
    assert downloaded_names(screen) == ["Bean"]

    search(screen, "hotels within 20 minutes by bike")
    row(screen, "Riverside").click()
    press_on_card(screen, "Directions")
    expect(screen.locator("#journey")).to_have_text("12 min by bike, 3.5 km")
    expect(screen.locator("#steps li")).to_contain_text(["Set off along Valley Road", "Arrive"])
    expect(screen.locator("path.way")).to_be_in_viewport()
    press_on_card(screen, "Walk")
    screen.reload()
    expect(screen.locator("#journey")).to_have_text("42 min on foot, 3.5 km")


def test_travel_without_roads_says_what_to_do(town, page):
    visit(page, town)
    await_answer(page)
    page.select_option("#travel", "walk")
    expect(page.locator("#notice")).to_contain_text("Include the roads")
    search(page, "cafes within 5 minutes walk")
    expect(page.locator("#search-error")).to_contain_text("Include the roads")


def test_a_card_has_the_week_in_words_and_folds_the_tags_away(towns, screen):
    begin(screen, towns, open_at="2026-03-02T12:00")
    row(screen, "Remedy").click()
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    expect(screen.locator("#week dt")).to_contain_text(days)
    expect(screen.locator("#week dd")).to_contain_text(
        [*["08:00–18:00"] * 5, "20:00–02:00", "Closed"]
    )
    expect(screen.locator("#detail > p").first).to_contain_text("Pharmacy ·")
    expect(screen.locator("#detail").get_by_text("Mo-Fr")).to_be_hidden()
    press_on_card(screen, "Search near this")
    expect_parts(screen, ["From Remedy", re.compile("Open Mon")])
    begin(screen, towns, category="lodging")
    assert "maki-lodging" in row(screen, "Hilltop").locator(".icon").get_attribute("style")


def test_a_phone_shows_whole_rows_from_the_top_and_back_closes_the_card(towns, screen):
    begin(screen, towns)
    expect(screen.locator("#places > tr").nth(1)).to_be_in_viewport(ratio=1)
    screen.locator("#places > tr").last.scroll_into_view_if_needed()
    search(screen, "restaurants in Westby open now on foot")
    expect(screen.locator("#places > tr").first).to_be_in_viewport(ratio=1)
    expect(screen.locator("#search")).to_be_in_viewport()
    row(screen, "Golden Lion").click()
    expect(screen.locator("#detail")).to_be_visible()
    screen.go_back()
    expect(screen.locator("#detail")).to_be_hidden()
    expect_places(screen, ["Golden Lion"])


def gpx(*tracks):
    points = ("".join(f'<trkpt lat="{y}" lon="{x}"/>' for y, x in track) for track in tracks)
    return f"<gpx>{''.join(f'<trk><trkseg>{each}</trkseg></trk>' for each in points)}</gpx>"


def test_route_files_are_read_whole_or_not_at_all(towns, page):
    ways = [
        [towns.position(s) for s in spots]
        for spots in ([(0, -700), (0, -500)], [(0, 100), (0, 300)])
    ]
    begin(page, towns, category="amenity/cafe")
    drop_file(page, "cut.gpx", gpx(*ways)[:-60].encode())
    expect(page.locator("#route-error")).to_contain_text("cut off")
    assert "route" not in state_in_url(page)
    drop_file(page, "two.gpx", gpx(*ways).encode())
    expect_places(page, ["Crumb", "Bean"])
    expect(page.locator("#notice")).to_contain_text("2 tracks")

    shapes = ["<Point><coordinates>9.01,47.01</coordinates></Point>"]
    shapes.append("<LineString><coordinates>9,47 9,47.002</coordinates></LineString>")
    marks = "".join(f"<Placemark><name>A</name>{shape}</Placemark>" for shape in shapes)
    kml = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{marks}</Document></kml>'
    drop_file(page, "shops.kml", kml.encode())
    expect(page.locator("#preview-summary")).to_contain_text("2 places")


def test_a_route_is_drawn_over_markers_and_marks_its_ends_and_every_stop(service, page):
    service.load(pbf.extract([pbf.Node(i, 47, 9 + i / 2000) for i in range(1, 31)]))
    visit(page, service, lat=47, lon=9, view="15/47/9.008")
    await_answer(page)
    open_more(page)
    page.click("#route-draw")
    box = page.locator(".place-marker").first.bounding_box()
    page.mouse.click(box["x"] + 14, box["y"] + 14)
    expect_state(page, "route")
    click_map(page, 200)
    expect(page.locator(".origin-name")).to_have_text(["Start", "End"])
    expect(page.locator(".place-marker")).to_have_count(30)
    expect(page.locator("#places > tr")).to_have_count(20)
    page.click("#more")
    expect(page.locator("#places > tr")).to_have_count(30)


def test_a_shared_marker_offers_each_of_its_places(service, page):
    service.load(b"name,lat,lon\nUp,47,9\nDown,47,9\n")
    visit(page, service)
    page.click(".place-marker[data-others='1']")
    page.locator("#covered").get_by_text("Down").click()
    expect(page.locator("#detail h2")).to_have_text("Down")


def test_a_passing_message_leaves_the_count(towns, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    begin(page, towns, category="amenity/cafe")
    page.click("#copy-curl")
    expect(page.locator("#notice")).to_have_text("Copied.")
    expect(page.locator("#status")).to_contain_text("3 places")


def test_a_slow_reading_of_a_text_never_wins_over_a_later_choice(towns, page):
    begin(page, towns)
    held = []
    page.route(re.compile(r"/search\?.*limit=50"), lambda route: held.append(route))
    type_into(page, "#search", "restaurants in Eastby")
    eventually(lambda: settle(page) and held, "the text is sent")
    page.click("#chips button:has-text('Lodging')")
    expect_places(page, ["Hilltop", "Riverside"])
    held[0].fulfill(body=json.dumps(towns.service.search("restaurants in Eastby")))
    settle(page)
    expect_parts(page, ["Lodging"])
    expect(page.locator("#search")).to_have_value("")


def test_long_names_of_datasets_can_be_told_apart(service, page):
    for middle in ("north", "south"):
        service.load(b"name,lat,lon\nA,1,1\n", f"customer_addresses_{middle}_region_final_2026")
    visit(page, service)
    expect(page.locator("#dataset option")).to_contain_text(["north", "south"])
    assert all(len(text) < 25 for text in page.locator("#dataset option").all_text_contents())
