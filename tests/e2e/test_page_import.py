"""Importing on the map page, and the token."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from support import pbf, workbooks
from support.browsing import (
    TOWN,
    TOWN_NAMES,
    download,
    drop_file,
    expect_places,
    import_file,
    pick_file,
    type_into,
    visit,
)
from support.client import TOKEN, authorized, names
from support.histories import Object, diff
from support.streets import river_town

pytestmark = pytest.mark.slow

FILE = pbf.extract(TOWN)


def test_a_picked_file_is_imported_and_shown(service, page, data):
    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    with data.lease("town"):
        import_file(page, "town.osm.pbf", FILE)
        expect(page.locator("progress#import-progress")).to_be_visible()
        expect(page.locator("#import-status")).to_contain_text(re.compile("queue|wait", re.I))
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator(".density img, path.place-dot").first).to_be_attached()
    assert service.count(dataset="town") == 3


def test_a_running_job_shows_its_stage_counts_and_rate(service, page, data):
    places_read = iter(range(120_000, 10**9, 1000))

    def keep_running(route):
        """No import of a test's size lasts long enough to be watched."""
        job = service.jobs()[0]
        count = next(places_read)
        job |= {"state": "running", "stage": "read", "progress": 0.4}
        job["counts"] |= {"read": count, "places": count}
        route.fulfill(json=job)

    visit(page, service)
    expect(page.locator("#import")).to_be_visible()
    pick_file(page, "town.osm.pbf", FILE)
    expect(page.locator("#preview-summary")).to_contain_text("3 places")
    page.route(re.compile(r"/jobs/\w+(\?wait=.*)?$"), keep_running)
    with data.lease("town"):
        page.click("#import-start")
        for expected in (r"[Rr]ead", r"\d{3},\d{3}", r"/s|second"):
            expect(page.locator("#import-status")).to_contain_text(re.compile(expected))
        page.unroute_all(behavior="wait")
    expect(page.locator("#dataset")).to_have_value("town")


def test_a_dropped_table_becomes_the_shown_dataset(town, page):
    visit(page, town)
    expect(page.locator("#dataset")).to_have_value("town")
    drop_file(page, "shops.csv", b"name,lat,lon\nKiosk,-33.9,18.4\n")
    page.click("#import-start")
    expect(page.locator("#dataset")).to_have_value("shops")
    assert town.count(dataset="shops") == 1


def test_an_import_can_be_named_and_cancelled(town, page, data):
    visit(page, town)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#import")).to_be_hidden()
    page.click("#import-open")
    pick_file(page, "town.osm.pbf", FILE)
    page.fill("#import-dataset", "second")
    page.press("#import-dataset", "Tab")
    expect(page.locator("#import-running")).to_be_hidden()
    with data.lease("second"):
        page.click("#import-start")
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
    expect(page.locator("#import-error")).to_contain_text(service.jobs()[0]["error"][1:30])

    page.click("#import-skip")
    import_file(page, "town.osm.pbf", FILE)
    expect(page.locator("#dataset")).to_have_value("town")
    expect(page.locator("#import-error")).to_be_hidden()


def test_a_preview_can_be_corrected_and_the_next_file_starts_clean(service, screen):
    files = [
        ("a.csv", "firm;Höhe;across\nCafé;47;9\nB;x;9\n".encode("cp1252")),
        ("b.csv", "name,lat,lon\nÅ,1,2\n".encode()),
    ]
    visit(screen, service)
    screen.set_input_files(
        "#file", [{"name": n, "mimeType": "text/csv", "buffer": b} for n, b in files]
    )
    expect(screen.locator("#import-error")).to_contain_text("encoding")
    expect(screen.locator("#import-queue")).to_contain_text("b.csv")
    screen.click("#import-choices button:has-text('firm;Höhe')")
    for field, value in [("lat", "höhe"), ("lon", "across"), ("name", "firm")]:
        screen.select_option(f"#import-{field}", value)
    expect(screen.locator("#preview-rows td").first).to_have_text("Café")
    expect(screen.locator("#preview-summary")).to_contain_text("the latitude is “höhe”")
    expect(screen.locator("#preview-bad")).to_contain_text("1 row could not")
    expect(screen.locator("path.preview-dot")).to_be_in_viewport()
    assert service.datasets() == {}
    screen.click("#import-start")
    expect(screen.locator("#preview-rows td").first).to_have_text("Å")
    screen.click("#import-start")
    expect_places(screen, ["Å"])
    assert [names(service.near(0, 0, dataset=name)) for name in "ab"] == [["Café"], ["Å"]]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("new", {"shops": 3, "shops_2": 1}), ("add", {"shops": 4}), ("replace", {"shops": 1})],
)
def test_a_taken_name_is_asked_about_with_both_counts(service, screen, choice, expected):
    service.load(b"name,lat,lon\nA,1,1\nB,1,2\nC,1,3\n", "shops", key="name")
    visit(screen, service)
    expect(screen.locator("#dataset")).to_have_value("shops")
    drop_file(screen, "shops.csv", b"name,lat,lon\nD,1,4\n")
    expect(screen.locator("#import-clash")).to_contain_text("Replace its 3 places with these 1")
    expect(screen.locator("#import-new")).to_be_checked()
    screen.check(f"#import-{choice}")
    screen.click("#import-start")
    expect(screen.locator("#import-status")).to_contain_text("Done")
    assert {name: entry["places"] for name, entry in service.datasets().items()} == expected
    assert service.datasets()["shops"]["key"] == "name"


def test_one_click_imports_after_an_option_was_edited(service, page):
    visit(page, service)
    pick_file(page, "shops.csv", b"code,lat,lon\nk,1,1\n")
    page.click("#import-options summary")
    page.fill("#import-encoding", "latin1")
    page.click("#import-start")
    expect(page.locator("#import-status")).to_contain_text("Done")
    shops = service.dataset("shops")
    assert (shops["key"], shops["read_as"]["encoding"]) == ("code", "latin1")


def test_a_job_is_followed_through_a_lost_reply_and_a_reload(service, page, data):
    def lose_reply(route):
        if route.request.method == "GET":
            route.continue_()
            return
        service.request("POST", "/jobs", route.request.post_data).json(202)
        route.abort("aborted")

    visit(page, service)
    pick_file(page, "town.osm.pbf", FILE)
    expect(page.locator("#preview-summary")).to_contain_text("3 places")
    with data.lease("town"):
        page.route(re.compile(r"/jobs$"), lose_reply)
        page.route(re.compile("wait="), lambda route: route.abort("aborted"), times=1)
        page.click("#import-start")
        for status in ("Trying again", "Queued"):
            expect(page.locator("#import-status")).to_contain_text(status)
        page.reload()
        expect(page.locator("#import-status")).to_contain_text("Queued")
    expect(page.locator("#import-status")).to_contain_text("Done: town has 3 places")


def test_datasets_are_listed_undone_downloaded_and_deleted(serve, screen, tmp_path):
    (tmp_path / "inbox").mkdir()
    service = serve("--import-root", tmp_path / "inbox")
    for nodes in (TOWN[:2], TOWN, TOWN[:2]):
        service.load(pbf.extract(nodes), "town")
    service.load(b"name,lat,lon\nA,1,1\n", "shops", key="name")
    service.put_feed("shops", folder=".", mode="add", every="1d").json()
    visit(screen, service)
    screen.click("#datasets-open")
    shops, town = (
        screen.locator("#dataset-list > li", has_text=name) for name in ("shops", "town")
    )
    expect(shops).to_contain_text("Its feed runs every 1d")
    expect(town).to_contain_text("3 versions")
    town.get_by_text("Undo").dblclick()
    expect(screen.locator("#datasets-status")).to_contain_text("3 places")
    assert service.count(dataset="town") == 3
    assert "Bohne" in download(
        screen, "#dataset-list > li:has-text('town') button:text('Download')"
    )
    shops.get_by_text("Delete").click()
    screen.click("#confirm-yes")
    expect(shops).to_have_count(0)
    assert list(service.datasets()) == ["town"]
    town.get_by_text("Show").click()
    expect(screen.locator("#places > tr")).to_have_count(3)


def test_an_upload_asks_for_the_token_and_is_repeated(serve, token_file, page):
    visit(page, serve("--token-file", token_file))
    expect(page.locator("#import")).to_be_visible()
    expect(page.locator("#token-dialog")).to_be_hidden()
    pick_file(page, "town.osm.pbf", FILE)
    with page.expect_response(lambda r: r.request.headers.get("authorization") == "Bearer wrong"):
        type_into(page, "#token", "wrong")
    expect(page.locator("#token-error")).to_contain_text("wrong")
    page.click("#token-cancel")
    expect(page.locator("#import-error")).to_contain_text("token")
    page.click("#import-retry")
    type_into(page, "#token", TOKEN)
    page.click("#import-start")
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


def test_a_sheet_of_addresses_is_sent_once_and_placed_by_an_extract(towns, screen):
    sent = []
    screen.on("request", lambda request: request.method == "PUT" and sent.append(request.url))
    visit(screen, towns.service)
    pick_file(screen, "clients.csv", b'Client,Street\nAnna,Valley Road 7\n"B, ""C""",Nowhere 1\n')
    expect(screen.locator("#preview-summary")).to_contain_text("1 place, placed by")
    screen.click("#import-start")
    expect_places(screen, ["Anna"])
    screen.locator("#import-bad").get_by_text("See which").click()
    expect(screen.locator("#bad-rows td")).to_contain_text(['B, "C"', "Nowhere 1", "line 3"])
    screen.keyboard.press("Escape")
    assert "Nowhere 1" in download(screen, "#import-bad button:text('Download')")
    assert len(sent) == 1


def test_an_extract_comes_with_its_roads_unless_that_is_unticked(service, page):
    visit(page, service)
    for name, has_roads in (("with", True), ("without", False)):
        pick_file(page, f"{name}.osm.pbf", river_town().content())
        expect(page.locator("#import-roads")).to_be_checked()
        page.set_checked("#import-roads", has_roads)
        page.click("#import-start")
        expect(page.locator("#dataset")).to_have_value(name)
        assert bool(service.dataset(name)["roads"]) == has_roads


def test_an_addition_says_what_it_changes_and_is_read_as_the_dataset_was(service, page):
    table = "nr;firm;up;across\n1;A;1;1\n2;B;1;2\n"
    service.load(table.encode(), "shops", key="nr", name="firm", lat="up", lon="across")
    visit(page, service)
    expect_places(page, ["A", "B"])
    pick_file(page, "news.csv", (table.replace("B", "Bee") + "3;C;1;3\n").encode())
    page.click("#import-into-shown")
    expect(page.locator("#import-add-text")).to_have_text("Add to shops: 1 new row, 1 changed")
    page.click("#import-start")
    expect(page.locator("#import-status")).to_contain_text("shops has 3 places")

    pick_file(page, "shops.csv", table.encode())
    expect(page.locator("#preview-summary")).to_contain_text("the latitude is “up”")
    expect(page.locator("#import-key")).to_have_value("nr")
    expect(page.locator("#import-name")).to_have_value("firm")


def test_a_workbooks_columns_can_be_chosen(service, page):
    visit(page, service)
    pick_file(page, "book.xlsx", workbooks.workbook([["Laden", "Höhe", "Quer"], ["A", 47, 9]]))
    expect(page.locator("#import-lat option")).to_have_text(["—", "laden", "höhe", "quer"])
    assert not re.search(r"\w=|POST", page.inner_text("#preview"))


def test_a_diff_goes_to_its_extract_and_a_wrong_file_holds_nothing_up(service, page):
    service.load(FILE, "town", updatable="true")
    change = diff([Object("n", 3, 9, {"amenity": "cafe", "name": "Neu"}, (47.003, 9))])
    visit(page, service, lat=47, lon=9)
    expect_places(page, TOWN_NAMES)
    pick_file(page, "letter.pdf", b"%PDF-1.4")
    expect(page.locator("#import-error")).to_be_visible()
    assert not re.search(r"\w=|POST", page.inner_text("#import-error"))
    pick_file(page, "4711.osc.gz", change)
    expect(page.locator("#import-target")).to_have_value("town")
    expect(page.locator("#import-clash")).to_be_hidden()
    page.click("#import-start")
    expect(page.locator("#places")).to_contain_text("Neu")
    assert list(service.datasets()) == ["town"]


def test_an_undo_takes_the_map_and_the_last_message_along(town, screen):
    visit(screen, town)
    expect(screen.locator("#places > tr")).to_have_count(3)
    pick_file(screen, "town.csv", b"name,lat,lon\nA,-33,18\nB,-33.01,18\n")
    screen.check("#import-replace")
    screen.click("#import-start")
    expect(screen.locator("#import-status")).to_contain_text("Done")
    screen.click("#datasets-open")
    screen.get_by_text("Undo the last").click()
    expect(screen).to_have_url(re.compile(r"view=\d+/47"))
    expect(screen.locator("#import-status")).to_be_hidden()


def test_manage_shows_and_sets_who_may_read_and_keeps_its_errors_in_view(service, screen):
    for name in "abcdef":
        service.load(b"name,lat,lon\nA,1,1\n", name)
    visit(screen, service)
    screen.click("#datasets-open")
    public = screen.locator("#dataset-list > li").last.get_by_label("Public")
    expect(public).not_to_be_checked()
    public.check()
    expect(screen.locator("#datasets-status")).to_have_text("f is public.")
    assert service.dataset("f")["public"]
    service.delete("/datasets/f")
    public.click()
    expect(screen.locator("#datasets-status.error")).to_be_in_viewport(ratio=1)
    expect(public).to_be_checked()


def test_one_of_several_sheets_is_chosen_by_a_click(service, page):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name in ("Old", "New"):
        sheet = book.create_sheet(name)
        for cells in (["name", "lat", "lon"], [name, 47, 9]):
            sheet.append(cells)
    book.save(saved)
    visit(page, service)
    pick_file(page, "book.xlsx", saved.getvalue())
    expect(page.locator("#import-choices button")).to_have_text(["Old", "New"])
    page.locator("#import-choices button").last.click()
    expect(page.locator("#preview-rows td").first).to_have_text("New")
