"""Taking an answer away from the map page: a link, a command or a file."""

import csv
import io
import json
import subprocess

import pytest
from playwright.sync_api import expect

from support import manual, pbf, regions, synthetic, texts
from support.browsing import (
    QUARTERS,
    download,
    expect_places,
    expect_state,
    settle,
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
    page.click("#tab-regions")
    page.select_option("#regions", "zones")
    page.click("#tab-sql")
    page.fill("#sql", "SELECT 1 + 1")
    page.click("#sql-run")
    assert expect_state(page, "sql") == "SELECT 1 + 1"
    zoom, lat, lon = map(float, expect_state(page, "view").split("/"))
    assert (lat, lon) == pytest.approx((47, 9), abs=0.05)

    page.reload()
    expect(page.locator("#sql")).to_be_visible()
    for name, text in (typed | {"sql": "SELECT 1 + 1", "regions": "zones"}).items():
        expect(page.locator(f"#{name}")).to_have_value(text)
    page.click("#tab-places")
    expect(page.locator("#within")).to_contain_text("North")
    expect(page.locator("#places > tr[aria-selected='true']")).to_contain_text("Rosa")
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


def test_downloads_hold_the_rows_shown_and_no_formula(service, page):
    nodes = synthetic.street(50)
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(A1)"]
    for node, name in zip(nodes, [*formulas, texts.CONTROL_CHARACTERS], strict=False):
        node.tags["name"] = name
    for node in nodes:
        node.lon = -9.0
    service.load(pbf.extract(nodes))
    visit(page, service, lat=47, lon=-9)
    page.click("#more")
    expect(page.locator("#places > tr")).to_have_count(40)
    expected = service.near(47, -9, limit=40)

    saved = json.loads(download(page, "#download-geojson"))
    assert (saved["type"], saved["features"]) == ("FeatureCollection", expected["features"])

    rows = list(csv.DictReader(io.StringIO(download(page, "#download-csv"), newline="")))
    assert [row["id"] for row in rows] == ids(expected)
    assert {float(row["lon"]) for row in rows} == {-9}
    for row, formula in zip(rows, formulas, strict=False):
        assert row["name"].endswith(formula)
        assert row["name"][0] not in "=+-@"
    assert [row["name"] for row in rows[4:]] == names(expected)[4:]
