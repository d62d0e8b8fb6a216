"""Taking an answer away from the map page: a link, a command or a file."""

import csv
import io
import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from support import manual, pbf, regions, synthetic, texts
from support.browsing import (
    QUARTERS,
    download,
    expect_places,
    expect_state,
    open_tab,
    settle,
    state_in_url,
    type_into,
    visit,
)
from support.client import ids, names
from support.waiting import PATIENCE_S, eventually


def test_the_url_holds_the_whole_state(town, page):
    town.put_regions(regions.geojson(QUARTERS)).json()
    visit(page, town, dataset="town", lat=47, lon=9, within="zones/North", view="14/47.002/9.001")
    expect_places(page, ["Rosa", "Bohne"])
    typed = {"radius": "2km", "tag": "name", "where": "name <> 'a&b #1 + 100%'", "q": "ros"}
    for name, text in typed.items():
        type_into(page, f"#{name}", text)
        assert expect_state(page, name) == text
    expect_places(page, ["Rosa"])
    page.click("#places > tr")
    expect_state(page, "place")
    page.reload()
    expect(page.locator("#places > tr[aria-selected='true']")).to_contain_text("Rosa")
    open_tab(page, "regions")
    expect(page.locator("#regions")).to_have_value("zones")
    open_tab(page, "sql")
    page.fill("#sql", "SELECT 1 + 1")
    page.click("#sql-run")
    assert expect_state(page, "sql") == "SELECT 1 + 1"
    zoom, lat, lon = map(float, expect_state(page, "view").split("/"))
    assert (lat, lon) == pytest.approx((47, 9), abs=0.05)

    page.reload()
    expect(page.locator("#sql")).to_be_visible()
    for name, text in (typed | {"sql": "SELECT 1 + 1"}).items():
        expect(page.locator(f"#{name}")).to_have_value(text)
    open_tab(page, "places")
    expect(page.locator("#active [name=within]")).to_contain_text("North")
    assert state_in_url(page)["regions"] == "zones"
    assert float(expect_state(page, "view").split("/")[0]) == zoom


def test_the_copied_command_gives_the_same_answer(service, page, tmp_path):
    name = "O'Brien $HOME `id` [1]"
    service.load(pbf.extract([pbf.Node(1, 47, 9, {"name": name}), pbf.Node(2, 47, 9)]))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, service, lat=47, lon=9, q=name)
    expect_places(page, [name])
    page.click("#copy-curl")
    command = eventually(
        lambda: settle(page) and page.evaluate("navigator.clipboard.readText()"), "it is copied"
    )
    assert command.startswith("curl ")
    assert service.origin in command
    shell = ["bash", "-euc", manual.PRELUDE + command]
    output = subprocess.check_output(shell, cwd=tmp_path, timeout=PATIENCE_S)
    assert names(json.loads(output)) == [name]


def test_downloads_hold_every_match_and_no_formula(service, page):
    nodes = synthetic.street(50)
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(A1)"]
    for node, name in zip(nodes, [*formulas, texts.CONTROL_CHARACTERS], strict=False):
        node.tags["name"] = name
    for node in nodes:
        node.lon = -9.0
    service.load(pbf.extract(nodes))
    visit(page, service, lat=47, lon=-9)
    expect(page.locator("#download")).to_have_text("Download 50")
    expected = service.near(47, -9, limit=100)

    page.select_option("#download-format", "geojson")
    assert sorted(ids(json.loads(download(page, "#download")))) == sorted(ids(expected))

    page.select_option("#download-format", "csv")
    rows = list(csv.DictReader(io.StringIO(download(page, "#download"), newline="")))
    rows.sort(key=lambda row: float(row["lat"]))
    assert [row["id"] for row in rows] == ids(expected)
    assert {float(row["lon"]) for row in rows} == {-9}
    for row, formula in zip(rows, formulas, strict=False):
        assert row["name"].endswith(formula)
        assert row["name"][0] not in "=+-@"
    assert [row["name"] for row in rows[4:]] == names(expected)[4:]


def test_the_url_back_and_the_list_agree(town, page):
    visit(page, town, lat=47, lon=9, tag=["amenity=cafe", "name=Bohne"])
    expect_places(page, ["Bohne"])
    expect(page.locator("#tag")).to_have_value("amenity=cafe & name=Bohne")
    type_into(page, "#tag", "name & shop")
    expect_places(page, ["Rosa"])
    assert "tag=name&tag=shop" in page.url
    page.click("#chips button:has-text('Food')")
    expect_places(page, [])
    page.go_back()
    expect_places(page, ["Rosa"])
    page.go_back()
    expect_places(page, ["Bohne"])
    expect(page.locator("#tag")).to_have_value("amenity=cafe & name=Bohne")


def test_data_across_the_antimeridian_is_shown_on_one_copy_of_the_world(serve, write_file, page):
    service = serve(write_file(b"name,lat,lon\nEast,-17,179.9\nWest,-17,-179.8\n"))
    eventually(lambda: "Try" in service.output(), "it suggests a command")
    (url,) = re.findall(r"Try: curl '(.*)'", service.output())
    assert service.follow(url).json()["features"][0]["properties"]["distance_m"] < 100
    visit(page, service)
    expect(page.locator(".place-marker")).to_have_count(2)
    for marker in page.locator(".place-marker").all():
        expect(marker).to_be_in_viewport()
