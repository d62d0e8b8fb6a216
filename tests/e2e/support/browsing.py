"""What a user does on the map page, and a small town to do it in."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect
from shapely import box

from support.pbf import Node

TOWN = [
    Node(1, 47.001, 9, {"amenity": "cafe", "name": "Café Central"}),
    Node(2, 47.002, 9, {"shop": "florist", "name": "Rosa", "opening_hours": "Mo-Fr 08:00-18:00"}),
    Node(3, 47.003, 9, {"amenity": "cafe", "name": "Bohne"}),
]
TOWN_NAMES = ["Café Central", "Rosa", "Bohne"]
QUARTERS = [("North", box(8.99, 47.0015, 9.01, 47.01)), ("South", box(8.99, 46.99, 9.01, 47.0015))]
PHONE = {"width": 375, "height": 553}
SIZES = {"desktop": {"width": 1366, "height": 650}, "phone": PHONE}


def visit(page, service, **state):
    return page.goto(f"{service.origin}/?{urlencode(state, doseq=True)}")


def expect_places(page, names):
    expect(page.locator("#places > tr")).to_have_count(len(names))
    expect(page.locator("#places > tr")).to_contain_text(names)
    expect(page.locator(".place-marker")).to_have_count(len(names))


def expect_answer(page, answer):
    """The list must be this reply of the API, whose places all have names."""
    assert answer["features"]
    expect_places(page, [feature["properties"]["name"] for feature in answer["features"]])


def state_in_url(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def expect_state(page, name):
    """Waits for the URL to hold that name, and returns its value."""
    expect(page).to_have_url(re.compile(f"[?&]{name}=[^&]"))
    return state_in_url(page)[name]


def open_more(page):
    expect(page.locator("#advanced-open")).to_be_visible()
    if not page.is_visible("#advanced"):
        page.click("#advanced-open")


def open_tab(page, name):
    if page.is_visible("#tab-places"):
        page.click("#tab-places")
    if name != "places":
        open_more(page)
        page.click(f"#tab-{name}")


def type_into(page, selector, text):
    if page.locator(f"#advanced {selector}").count():
        open_more(page)
    page.fill(selector, text)
    page.press(selector, "Enter")


def await_answer(page):
    """Waits until the page has shown all of its answer."""
    settle(page)
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def search(page, text):
    type_into(page, "#search", text)
    await_answer(page)


def expect_parts(page, texts):
    expect(page.locator("#active button")).to_have_text(texts)


def row(page, name):
    return page.locator("#places > tr", has=page.get_by_text(name, exact=True))


def press_on_card(page, label):
    page.locator("#detail").get_by_role("button", name=label, exact=True).click()


def click_map(page, east=0, south=0):
    """So many pixels from its middle."""
    box = page.locator("#map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + east, box["y"] + box["height"] / 2 + south)


def settle(page):
    """Lets the page draw twice, and Playwright deliver its events. Returns True."""
    return page.evaluate(
        "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))"
    )


def pick_file(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.set_input_files("#file", file)


def import_file(page, name, content):
    pick_file(page, name, content)
    page.click("#import-start")


def drop_file(page, name, content):
    script = """([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
    }"""
    transfer = page.evaluate_handle(script, [name, list(content)])
    for event in ("dragenter", "dragover", "drop"):
        page.dispatch_event("body", event, {"dataTransfer": transfer})


def download(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return started.value.path().read_bytes().decode("utf-8-sig")
