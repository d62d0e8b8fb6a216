"""Keeping a list of one's own places on the map page."""

import pytest
from playwright.sync_api import expect

from support.browsing import (
    await_answer,
    click_map,
    expect_places,
    press_on_card,
    row,
    search,
    visit,
)
from support.client import names

SHOPS = b"code,shop,lat,lon,seats\nA,Alpha,47.001,9,4\nB,Beta,47.002,9,8\n"


def stored(service):
    features = service.near(47, 9, dataset="shops")["features"]
    return {f["id"]: (f["geometry"]["coordinates"], f["properties"]["tags"]) for f in features}


def begin(page, service, **options):
    service.load(SHOPS, "shops", **options)
    visit(page, service, dataset="shops", lat=47, lon=9, view="16/47.001/9")
    await_answer(page)
    return stored(service)


def undo(page):
    page.locator("#notice").get_by_text("Undo").dblclick()
    expect(page.locator("#notice")).to_have_text("Undone.")


def save(page):
    page.click("#editor-save")
    expect(page.locator("#notice")).to_contain_text("Saved")


@pytest.mark.parametrize(
    "key", [{"key": "code"}, {"key": "shop", "name": "shop"}, {}], ids=["code", "name", "none"]
)
def test_a_row_is_edited_moved_and_removed_and_each_is_undone(service, screen, key):
    before = begin(screen, service, **key)
    row(screen, "Alpha").click()
    press_on_card(screen, "Edit")
    screen.fill("#editor [name=shop]", "Omega")
    screen.fill("#editor [name=seats]", "")
    screen.fill("#editor-column", "Phone")
    screen.press("#editor-column", "Enter")
    screen.keyboard.type("+1 23")
    save(screen)
    expect_places(screen, ["Omega", "Beta"])
    (_, tags), _ = stored(service).values()
    assert tags == {"name": "Omega", "shop": "Omega", "code": "A", "phone": "+1 23"}
    undo(screen)
    assert stored(service) == before

    press_on_card(screen, "Move")
    click_map(screen, -120, 20)
    expect(screen.locator(".edited-marker")).not_to_have_css(
        "transform", screen.locator(".edited-marker").evaluate("m => getComputedStyle(m).transform")
    )
    save(screen)
    assert [lon < 8.999 for (lon, _), _ in stored(service).values()] == [True, False]
    undo(screen)

    press_on_card(screen, "Remove")
    expect_places(screen, ["Beta"])
    undo(screen)
    expect_places(screen, ["Alpha", "Beta"])
    assert stored(service) == before


def test_no_row_of_somebody_else_is_overwritten(service, page):
    begin(page, service, key="code")
    page.click("#place-add")
    page.fill("#editor [name=code]", "B")
    page.click("#editor-save")
    expect(page.locator("#editor-error")).to_contain_text("“B” already")
    page.click("#editor-cancel")
    row(page, "Alpha").click()
    press_on_card(page, "Edit")
    page.fill("#editor [name=seats]", "5")
    service.patch_item("A", {"properties": {"seats": 6}}, "shops").json()
    page.click("#editor-save")
    expect(page.locator("#editor-error")).to_contain_text("changed this row meanwhile")
    assert service.tags("A", "shops")["seats"] == "6"


def test_a_new_list_is_kept_by_keyboard_and_asked_on_foot(towns, screen):
    visit(screen, towns.service, lat=47, lon=9, view="15/47/9")
    await_answer(screen)
    screen.press("#import-open", "Enter")
    screen.fill("#new-list-name", "My shops")
    screen.keyboard.press("Enter")
    for name, address in [("Near", "7 Valley Road"), ("Far", "9 Valley Road")]:
        expect(screen.locator("#place-add")).to_be_visible()
        screen.press("#place-add", "Enter")
        expect(screen.locator("#editor [name=name]")).to_be_focused()
        screen.keyboard.type(name)
        screen.fill("#editor-address", address)
        screen.keyboard.press("Enter")
        expect(screen.locator("#editor-found")).to_contain_text(address[:1])
        screen.press("#editor-save", "Enter")
        expect(screen.locator("#detail h2")).to_have_text(name)
    assert names(towns.service.near(47, 9, dataset="my_shops")) == ["Near", "Far"]
    screen.keyboard.press("Escape")
    search(screen, "47.0, 9.0")
    screen.select_option("#travel", "walk")
    expect(screen.locator("#places .amount")).to_have_text(["9 min", "11 min"])
