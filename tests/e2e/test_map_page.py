"""Asking questions on the map page, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support import pbf, texts
from support.browsing import (
    TOWN_NAMES,
    expect_places,
    expect_state,
    open_more,
    settle,
    state_in_url,
    type_into,
)
from support.client import names
from support.pbf import Node
from support.waiting import eventually


def test_a_link_restores_the_question_and_its_answer(town, page):
    page.goto(f"{town.origin}/?dataset=town&lat=47&lon=9&tag=amenity=cafe")
    expect_places(page, ["Café Central", "Bohne"])
    expect(page.locator("#places > tr").first).to_contain_text(re.compile(r"111(\.\d+)?\sm"))
    expect(page.locator("#tag")).to_have_value("amenity=cafe")
    expect(page.locator("#map")).to_contain_text("OpenStreetMap")


def test_a_click_asks_about_that_spot(town, page):
    page.goto(town.origin)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#map img.leaflet-tile").first).to_be_attached()
    size = page.locator("#map").bounding_box()

    before = expect_state(page, "lat")
    page.click("#map", position={"x": size["width"] * 0.8, "y": size["height"] * 0.85})
    expect_state(page, "pin")
    assert state_in_url(page)["lat"] != before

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
    expect(page.locator("#tag-error")).to_contain_text(
        reason.removeprefix("tag: "), ignore_case=True
    )
    expect(page.locator("#places > tr")).to_have_count(0)


def test_a_service_without_data_invites_an_import(service, page):
    page.goto(service.origin)
    expect(page.locator("#import")).to_be_visible()
    expect(page.locator("#import")).to_contain_text(re.compile("drop", re.IGNORECASE))


def test_tags_are_shown_as_text_only(service, page):
    tags = {"name": texts.MARKUP, "website": texts.SCRIPT_URL, texts.MARKUP: texts.MARKUP}
    service.load(pbf.extract([Node(1, 47.001, 9, tags)]))

    for selector in ("#places > tr", ".place-marker"):
        page.goto(f"{service.origin}/?lat=47&lon=9")
        expect_places(page, [texts.MARKUP])
        page.locator(selector).dispatch_event("click")
        expect(page.locator("#detail")).to_contain_text(texts.SCRIPT_URL)
        expect(page.locator("#detail")).to_contain_text(texts.MARKUP)
        expect(page.locator("img[src='x']")).to_have_count(0)
        expect(page.locator("a[href^='javascript:' i]")).to_have_count(0)


def test_tiles_come_from_the_set_url_with_a_referer(town, page, tiles):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect(page.locator(f"img.leaflet-tile-loaded[src^='{tiles.origin}/']").first).to_be_attached()
    path, referer = tiles.requests[-1]
    assert re.fullmatch(r"/\d+/\d+/\d+\.png", path)
    assert referer.startswith(town.origin)


def test_places_show_when_the_base_map_fails(town, page, tiles):
    tiles.broken = True
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    eventually(lambda: tiles.requests, "a tile is refused")
    expect(page.locator(".place-marker").first).to_be_visible()
    expect(page.locator(".density img.leaflet-tile-loaded, path.place-dot").first).to_be_attached()


def test_the_browsers_location_can_be_asked_about(town, page):
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 47.004, "longitude": 9})
    page.goto(town.origin)
    expect(page.locator("#dataset")).to_have_value("town")
    page.click("#locate")
    expect_places(page, TOWN_NAMES[::-1])
    assert float(state_in_url(page)["lat"]) == pytest.approx(47.004, abs=1e-5)


def test_a_radius_is_drawn_and_obeyed(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    expect(page.locator("path.reach")).to_have_count(0)
    type_into(page, "#radius", "0.25km")
    expect_places(page, TOWN_NAMES[:2])
    expect(page.locator("path.reach")).to_be_visible()
    expect_state(page, "radius")


def test_a_chip_turns_a_group_on_and_off(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    chip = page.locator("#chips button", has_text="Food")
    expect(chip).to_have_attribute("aria-pressed", "false")
    chip.click()
    expect(chip).to_have_attribute("aria-pressed", "true")
    expect_places(page, ["Café Central", "Bohne"])
    chip.click()
    expect(chip).to_have_attribute("aria-pressed", "false")
    expect_places(page, TOWN_NAMES)


def test_names_are_searched_as_one_types(service, page):
    every_name = texts.QUERY_SYNTAX + texts.QUERY_SYNTAX_DECOYS
    nodes = [Node(i, 47 + i / 1000, 9, {"name": name}) for i, name in enumerate(every_name, 1)]
    service.load(pbf.extract(nodes))
    page.goto(f"{service.origin}/?lat=47&lon=9")
    expect_places(page, every_name)
    open_more(page)
    for name in texts.QUERY_SYNTAX:
        page.fill("#q", name)
        expect_places(page, texts.having_words(name, every_name))


def test_a_syntax_error_is_marked_at_its_position_until_mended(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    # The emoji is one character to the service, and two to JavaScript.
    type_into(page, "#where", f"name = '{texts.EMOJI}' ? 1")
    expect(page.locator("#where-error mark")).to_have_text(re.compile(r"^\?"))
    expect(page.locator("#where-error")).to_contain_text(f"name = '{texts.EMOJI}' ? 1")

    type_into(page, "#where", "name LIKE 'R%'")
    expect_places(page, ["Rosa"])
    expect(page.locator("#where-error mark")).to_be_hidden()


def test_a_slow_reply_never_overwrites_a_newer_one(town, page):
    page.goto(f"{town.origin}/?lat=47&lon=9")
    expect_places(page, TOWN_NAMES)
    open_more(page)
    held, ended = [], []
    page.route(re.compile(r"/near\?.*q=rosa"), lambda route: held.append(route))
    for event in ("requestfinished", "requestfailed"):
        page.on(event, lambda request: ended.append(request))
    assert names(town.near(47, 9, q="rosa")) == ["Rosa"]

    page.fill("#q", "rosa")
    eventually(lambda: settle(page) and held, "the first question is asked")
    page.fill("#q", "bohne")
    expect_places(page, ["Bohne"])

    for route in held:
        route.continue_()
    eventually(lambda: settle(page) and all(r.request in ended for r in held), "the first ends")
    settle(page)
    expect_places(page, ["Bohne"])
    expect(page.locator("#status")).not_to_contain_text(re.compile("abort", re.IGNORECASE))
