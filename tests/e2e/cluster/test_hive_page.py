"""The map page's switch between the local index and real Hive."""

import re

from playwright.sync_api import expect

from support import pbf
from support.browsing import TOWN, TOWN_NAMES, expect_places, expect_state, open_more, visit
from support.proxy import Fault
from support.waiting import PATIENCE_S

TIME = re.compile(r"\d\s(ms|s)\b")


def test_each_engine_answers_and_shows_its_time(serve_cluster, page):
    service = serve_cluster()
    service.load(pbf.extract(TOWN))
    assert service.get("/datasets").json()["engines"] == ["hive", "local"]
    visit(page, service, lat=47, lon=9)
    expect(page.locator("#engine-hive")).to_be_checked()
    expect(page.locator("#time-hive")).to_contain_text(TIME, timeout=PATIENCE_S * 1000)
    expect(page.locator("#engine-used")).to_contain_text(re.compile("hive", re.I))
    expect_places(page, TOWN_NAMES)

    open_more(page)
    page.check("#engine-local")
    expect(page.locator("#engine-used")).to_contain_text("local")
    expect_places(page, TOWN_NAMES)
    for engine in ("local", "hive"):
        expect(page.locator(f"#time-{engine}")).to_contain_text(TIME)
    assert expect_state(page, "engine") == "local"
    page.reload()
    expect(page.locator("#engine-local")).to_be_checked()


def test_tiles_and_items_never_ask_hive(serve_cluster, hive_proxy):
    service = serve_cluster("--hive", hive_proxy.url)
    service.load(pbf.extract(TOWN))
    watch = hive_proxy.inject(Fault(b"florist", spare=1000))
    assert service.get("/tiles/sample/0/0/0.png", tag="shop=florist").status == 200
    assert service.get("/collections/sample/items", tag="shop=florist").json()["features"]
    assert watch.seen == 0
