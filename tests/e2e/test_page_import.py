"""Importing on the map page, and the token."""

import re

from playwright.sync_api import expect

from support import pbf
from support.browsing import TOWN, TOWN_NAMES, drop_file, expect_places, pick_file, type_into, visit
from support.client import TOKEN, authorized

FILE = pbf.extract(TOWN)


def test_a_picked_file_is_imported_and_shown(service, page, data):
    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    with data.lease("town"):
        pick_file(page, "town.osm.pbf", FILE)
        expect(page.locator("progress#import-progress")).to_be_visible()
        expect(page.locator("#import-status")).to_contain_text(re.compile("queue|wait", re.I))
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator(".density img, path.place-dot").first).to_be_attached()
    assert service.count(dataset="town") == 3


def test_a_running_job_shows_its_stage_counts_and_rate(service, page, data):
    places_read = iter(range(120_000, 10**9, 1000))

    def keep_running(route):
        """No import of a test's size lasts long enough to be watched."""
        [job] = service.jobs()
        count = next(places_read)
        job |= {"state": "running", "stage": "read", "progress": 0.4}
        job["counts"] |= {"read": count, "places": count}
        route.fulfill(json=job)

    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    page.route(re.compile(r"/jobs/\w+(\?wait=.*)?$"), keep_running)
    with data.lease("town"):
        pick_file(page, "town.osm.pbf", FILE)
        for expected in (r"[Rr]ead", r"\d{3},\d{3}", r"/s|second"):
            expect(page.locator("#import-status")).to_contain_text(re.compile(expected))
        page.unroute_all(behavior="wait")
    expect(page.locator("#dataset")).to_have_value("town")


def test_a_dropped_table_becomes_the_shown_dataset(town, page):
    visit(page, town)
    expect(page.locator("#dataset")).to_have_value("town")
    drop_file(page, "shops.csv", b"name,lat,lon\nKiosk,-33.9,18.4\n")
    expect(page.locator("#dataset")).to_have_value("shops")
    assert town.count(dataset="shops") == 1


def test_an_import_can_be_named_and_cancelled(town, page, data):
    visit(page, town)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#import")).to_be_hidden()
    page.click("#import-open")
    page.fill("#import-name", "second")
    with data.lease("second"):
        pick_file(page, "town.osm.pbf", FILE)
        expect(page.locator("#import-status")).to_contain_text(re.compile("queue|wait", re.I))
        page.click("#import-cancel")
        expect(page.locator("#import-status")).to_contain_text(re.compile("cancelled", re.I))
        job = town.finish(town.jobs()[0])
    assert (job["dataset"], job["state"]) == ("second", "cancelled")
    assert list(town.datasets()) == ["town"]


def test_a_failure_is_told_in_the_services_words_and_another_try_works(service, page):
    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    pick_file(page, "town.osm.pbf", b"<!DOCTYPE html><html><h1>Not found</h1></html>")
    expect(page.locator("#import-error")).to_contain_text("HTML")
    expect(page.locator("#import-error")).to_contain_text(service.jobs()[0]["error"])

    pick_file(page, "town.osm.pbf", FILE)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#import-error")).to_be_hidden()


def test_a_much_smaller_file_replaces_a_dataset_only_with_the_box_ticked(service, page):
    service.load(FILE, "town")
    one_place = pbf.extract(TOWN[:1])
    force = page.get_by_label("fewer than half the places")
    visit(page, service)
    expect(page.locator("#dataset")).to_have_value("town")
    page.click("#import-open")
    page.fill("#import-name", "town")
    pick_file(page, "town.osm.pbf", one_place)
    expect(page.locator("#import-error")).to_contain_text("force=true")
    assert service.count(dataset="town") == 3

    force.check()
    pick_file(page, "town.osm.pbf", one_place)
    expect(page.locator("#import-status")).to_contain_text("town has 1 place")
    assert service.count(dataset="town") == 1
    page.click("#import-open")
    expect(force).not_to_be_checked()


def test_an_upload_asks_for_the_token_and_is_repeated(serve, token_file, page):
    visit(page, serve("--token-file", token_file))
    expect(page.locator("#import")).to_be_visible()
    expect(page.locator("#token-dialog")).to_be_hidden()
    pick_file(page, "town.osm.pbf", FILE)
    with page.expect_response(lambda r: r.request.headers.get("authorization") == "Bearer wrong"):
        type_into(page, "#token", "wrong")
    type_into(page, "#token", TOKEN)
    expect(page.locator("#dataset")).to_have_value("town")
    assert TOKEN not in page.url


def test_a_private_service_shows_places_and_tiles_after_the_token(serve, token_file, page):
    service = serve("--token-file", token_file, "--private")
    authorized(service).load(FILE)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, service, lat=47, lon=9, view="12/47/9")
    expect(page.locator("#token-dialog")).to_be_visible()
    with page.expect_response(lambda reply: "/tiles/sample/" in reply.url and reply.ok):
        type_into(page, "#token", TOKEN)
    expect_places(page, TOWN_NAMES)
    expect(page.locator(".density img.leaflet-tile-loaded").first).to_be_attached()
    assert not [url for url in asked if TOKEN in url]
