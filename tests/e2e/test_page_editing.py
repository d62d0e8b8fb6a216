"""Keeping a list of one's own places on the map page."""

import pytest
from playwright.sync_api import expect

from support.browsing import (
    await_answer,
    click_map,
    expect_places,
    import_file,
    pick_file,
    press_on_card,
    row,
    search,
    visit,
)
from support.client import names

pytestmark = pytest.mark.slow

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


def test_a_number_that_has_gone_to_another_row_does_not_remove_that(service, page):
    begin(page, service)
    row(page, "Beta").click()
    service.load(SHOPS.replace(b"A,Alpha", b"Z,Zeta,47,9,1\nA,Alpha"), "shops")
    press_on_card(page, "Remove")
    expect(page.locator("#notice")).to_contain_text("changed this row meanwhile")
    assert service.count(dataset="shops") == 3


def test_a_table_with_no_key_and_a_column_named_id_is_left_as_it_is(service, page):
    service.load(b"id,name,lat,lon\n7,Anna,47.001,9\n7,Bert,47.002,9\n", "shops")
    before = service.get("/datasets/shops").json()["version"]
    visit(page, service, lat=47, lon=9)
    row(page, "Anna").click()
    press_on_card(page, "Remove")
    expect(page.locator("#notice")).to_contain_text("choose the column that tells its rows apart")
    assert service.get("/datasets/shops").json()["version"] == before


def test_line_breaks_survive_an_edit(service, page):
    service.load(b'floor,name,lat,lon,note\n7,Anna,47.001,9,"a\r\nb"\n7,Bert,47.002,9,c\n', "shops")
    before = stored(service)
    visit(page, service, lat=47, lon=9)
    for number, name in (("1", "Anna"), ("2", "Bert")):
        row(page, name).click()
        press_on_card(page, "Edit")
        page.fill("#editor [name=name]", name.upper())
        save(page)
        before[number][1]["name"] = name.upper()
        assert stored(service) == before


@pytest.mark.parametrize("second", ["Beta", "Alpha"])
def test_a_sheet_with_no_ids_takes_a_changed_one_after_an_edit(service, page, second):
    sheet = f"shop,lat,lon\nAlpha,47.001,9\n{second},47.002,9\n"
    visit(page, service)
    import_file(page, "shops.csv", sheet.encode())
    page.locator("#places > tr").first.click()
    press_on_card(page, "Remove")
    expect(page.locator("#places > tr")).to_have_count(1)
    pick_file(page, "shops.csv", f"{sheet}Gamma,47.003,9\n".encode())
    page.check("#import-add")
    if second == "Alpha":
        expect(page.locator("#import-error")).to_contain_text("no column “id”")
        page.check("#import-replace")
    page.click("#import-start")
    expect(page.locator("#import-status")).to_contain_text("shops has 3 places")
