"""The map page, in Chromium."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from support import pbf, texts
from support.pbf import Node
from support.waiting import eventually

TOWN = [
    Node(1, 47.001, 9, {"amenity": "cafe", "name": "Café Central"}),
    Node(2, 47.002, 9, {"shop": "florist", "name": "Rosa"}),
    Node(3, 47.003, 9, {"amenity": "cafe", "name": "Bohne"}),
]
TOWN_NAMES = ["Café Central", "Rosa", "Bohne"]


@pytest.fixture
def town(service):
    service.load(pbf.extract(TOWN), "town")
    return service


def expect_places(page, names):
    expect(page.locator("#places > li")).to_have_count(len(names))
    expect(page.locator("#places > li")).to_contain_text(names)
    expect(page.locator(".place-marker")).to_have_count(len(names))


def state_in_url(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def type_into(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")


def test_a_link_restores_the_question_and_its_answer(town, page):
    page.goto(f"{town.origin}/?dataset=town&lat=47&lon=9&tag=amenity=cafe")
    expect_places(page, ["Café Central", "Bohne"])
    expect(page.locator("#places > li").first).to_contain_text(re.compile(r"111(\.\d+)?\sm"))
    expect(page.locator("#tag")).to_have_value("amenity=cafe")
    expect(page.locator("#map")).to_contain_text("OpenStreetMap")


def test_a_click_asks_about_that_spot(town, page):
    page.goto(town.origin)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#map img.leaflet-tile").first).to_be_attached()
    size = page.locator("#map").bounding_box()

    before = page.url
    page.click("#map", position={"x": size["width"] * 0.8, "y": size["height"] * 0.85})
    expect(page).not_to_have_url(before)
    expect(page).to_have_url(re.compile("lat="))

    state = state_in_url(page)
    features = town.near(state["lat"], state["lon"])["features"]
    expect_places(page, [feature["properties"]["name"] for feature in features])


def test_typing_a_tag_or_a_name_narrows_the_list(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)

    type_into(page, "#tag", "shop=florist")
    expect_places(page, ["Rosa"])

    type_into(page, "#tag", "")
    type_into(page, "#q", "cafe cen")
    expect_places(page, ["Café Central"])
    expect(page).to_have_url(re.compile("q=cafe"))

    page.reload()
    expect_places(page, ["Café Central"])


def test_another_dataset_can_be_chosen(town, page):
    town.load(pbf.extract([Node(1, 47, 9.01, {"name": "Village Inn"})]), "village")
    page.goto(f"{town.origin}/?dataset=town&lat=47&lon=9")
    expect_places(page, TOWN_NAMES)

    page.select_option("#dataset", "village")
    expect(page).to_have_url(re.compile("dataset=village"))
    page.click("#map")
    expect_places(page, ["Village Inn"])


def test_a_refused_question_shows_the_reason_and_no_stale_places(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    type_into(page, "#tag", "=cafe")
    reason = town.get("/near", lat=47, lon=9, tag="=cafe").problem(400)
    expect(page.locator("#status")).to_contain_text(reason)
    expect(page.locator("#places > li")).to_have_count(0)


def test_a_service_without_data_says_so(service, page):
    page.goto(service.origin)
    expect(page.locator("#status")).to_contain_text(re.compile("dataset|import", re.IGNORECASE))


def test_tags_are_shown_as_text_only(service, page):
    tags = {"name": texts.MARKUP, "website": texts.SCRIPT_URL, texts.MARKUP: texts.MARKUP}
    service.load(pbf.extract([Node(1, 47.001, 9, tags)]))
    page.goto(f"{service.origin}/?lat=47&lon=9")
    expect_places(page, [texts.MARKUP])

    for selector in ("#places > li", ".place-marker"):
        page.locator(selector).dispatch_event("click")
        expect(page.locator("img[src='x']")).to_have_count(0)
        expect(page.locator("a[href^='javascript:' i]")).to_have_count(0)


def test_tiles_come_from_the_set_url_with_a_referer(town, page, tiles):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
    path, referer = tiles.requests[-1]
    assert re.fullmatch(r"/\d+/\d+/\d+\.png", path)
    assert referer.startswith(town.origin)


def test_places_show_when_the_base_map_fails(town, page, tiles):
    tiles.broken = True
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    eventually(lambda: tiles.requests, "a tile is refused")
    expect(page.locator(".place-marker").first).to_be_visible()
