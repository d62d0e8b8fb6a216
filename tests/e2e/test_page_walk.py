"""A seeded walk over the page's controls. After each step, the API must agree with the list."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from support.browsing import await_answer, click_map, open_more, search, settle, type_into, visit
from support.client import ids
from support.valley import near

pytestmark = pytest.mark.slow

TEXTS = ["cafes", "restaurants in Eastby", "sushi near Market Square", "Fresco", "Hilltop", ""]
TEXTS += [
    "hotels within 30 minutes by bike",
    "food open now",
    "cafes within 700 m",
    "9 Valley Road",
]
FIELDS = {
    "radius": ["500 m", "4000 m", ""],
    "tag": ["name", "wheelchair=yes", ""],
    "where": ["name <> 'Bean'", ""],
    "q": ["o", ""],
}
NARROWING = ("category", "q", "tag", "where", "within", "radius", "travel", "open_at")


def expected(service, state):
    """Returns the ids, and the parts that narrow them."""
    at = {name: state[name] for name in ("dataset", "lat", "lon")}
    parts = {name: state[name] for name in NARROWING if name in state}
    route, more = "/near", {"minutes": state["minutes"]} if "travel" in state else {}
    if "radius" in parts:
        parts["radius"] = parts["radius"][0].replace(" ", "")
    if "search" in state:
        reading = service.search(state["search"][0], **at)
        if "filter" in reading["understood"]:
            more |= parse_qs(reading["understood"]["filter"])
        else:
            route, more = "/search", more | {"q": state["search"]}
            if reading["features"][0]["properties"]["match"]["level"] != "place":
                parts.pop("open_at", None)
    elif not {"category", "q", "all"} & state.keys():
        more["category"] = "poi"
    if "where" in more and "where" in parts:
        more["where"] = f"({parts['where'][0]}) AND ({more['where'][0]})"
    return ids(service.get(route, **at | parts | more, limit=20).json()), set(parts)


def steps(page, rng):
    def click_any(selector):
        if count := page.locator(selector).count():
            page.locator(selector).nth(rng.randrange(count)).click()

    def fill():
        name = rng.choice(sorted(FIELDS))
        type_into(page, f"#{name}", rng.choice(FIELDS[name]))
        page.click("#advanced-open")

    def click_beside():
        click_map(page, -rng.randrange(100, 400), rng.randrange(200, 280))
        page.wait_for_timeout(350)  # longer than the page waits for a second click

    def toggle_all():
        open_more(page)
        page.click("#all")
        page.click("#advanced-open")

    def go_back():
        if page.evaluate("navigation.canGoBack"):
            page.go_back()

    return [
        *[lambda: search(page, rng.choice(TEXTS))] * 3,
        *[lambda: click_any("#active button")] * 3,
        lambda: click_any("#chips button"),
        lambda: click_any("#places > tr"),
        lambda: click_any("#detail:not([hidden]) button:text('Search near this')"),
        lambda: page.click("#open-now"),
        lambda: page.select_option("#travel", rng.choice(["", "walk", "bike", "drive"])),
        page.reload,
        fill,
        click_beside,
        toggle_all,
        go_back,
    ]


def test_the_list_answers_the_url_and_nothing_hidden_narrows_it(towns, page, rng, sized):
    visit(page, towns.service, **near(towns, (0, 0)))
    moves, lengths = steps(page, rng), set()
    for _ in range(sized(plain=40, slow=150, exhaustive=1500)):
        await_answer(page)
        rng.choice(moves)()
        settle(page)
        await_answer(page)
        state = parse_qs(urlsplit(page.url).query)
        wanted, parts = expected(towns.service, state)
        rows = page.locator("#places > tr").evaluate_all("rows => rows.map(row => row.dataset.id)")
        assert rows == wanted, page.url
        shown = page.locator("#active button:visible").evaluate_all("all => all.map(b => b.name)")
        assert set(shown) - {"pin", "poi"} == parts, page.url
        expect(page.locator("#search")).to_have_value(state.get("search", [""])[0])
        lengths.add(len(rows))
    assert len(lengths) > 3
