"""Who may read what, once the service has a token."""

import re
import stat

import pytest
import yaml
from playwright.sync_api import expect

from support import pbf, regions
from support.browsing import QUARTERS, TOWN, expect_places, type_into, visit
from support.client import TOKEN, authorized, names, next_link
from support.contract import METHODS
from support.paths import REPOSITORY
from support.waiting import eventually

EXTRACT = pbf.extract(TOWN)
CUSTOMERS = b"id,name,lat,lon\nA,Classified Ltd,47,9\nB,Classified Oy,47.001,9\n"
STREETS = pbf.extract(
    [pbf.Node(1, 47, 9, {}), pbf.Node(2, 47.002, 9, {}), pbf.Way(1, [1, 2], {"highway": "path"})]
)
ZONES = regions.geojson([(f"Classified {name}", shape) for name, shape in QUARTERS])
READER, NEIGHBOUR, AUDITOR = "reads-the/customers+", "reads-another", "reads-everything"
ROUTE = '{"type": "LineString", "coordinates": [[9, 47], [9, 48]]}'

# What each operation is for. One that is in no list must need the full token.
OPEN = {"/healthz", "/readyz", "/openapi.yaml", "/openapi.json", "/", "/conformance", "/web/{file}"}
NOT_FOR_READERS = {"/jobs", "/jobs/{id}", "/jobs/{id}/bad_rows", "/datasets/{name}/feed"}
READING_POSTS = {"/near": "lat,lon\n47,9\n", "/along": ROUTE}
READING_POSTS |= dict.fromkeys(("/count", "/reverse"), READING_POSTS["/near"])
READING_POSTS |= {"/search": "address\nClassified\n"}
VALUES = {"id": "A", "z": 0, "x": 0, "y": 0, "file": "style.css", "lat": 47, "lon": 9}
VALUES |= {"q": "classified", "radius": "1km", "polyline": "_uz}G_y|u@", "from": "A", "to": "B"}


def bearing(client, token):
    return client.with_headers(Authorization=f"Bearer {token}")


@pytest.fixture
def guarded(serve, token_file, write_file):
    lines = (
        f"# Who reads what\r\n{READER} secret streets regions/secret\r\n"
        f"{NEIGHBOUR} other\n\n{AUDITOR}\n"
    )
    readers = write_file(lines.encode(), "readers")
    return lambda *flags: serve("--token-file", token_file, "--read-token-file", readers, *flags)


def list_operations():
    description = yaml.safe_load((REPOSITORY / "api/openapi.yaml").read_text())
    shared = description["components"]["parameters"]
    for path, item in description["paths"].items():
        for method in (method for method in METHODS if method in item):
            listed = item.get("parameters", []) + item[method].get("parameters", [])
            listed = [shared[p["$ref"].split("/")[-1]] if "$ref" in p else p for p in listed]
            wanted = [
                p["name"]
                for p in listed
                if p["in"] == "query" and (p.get("required") or p["name"] == "dataset")
            ]
            yield method.upper(), path, wanted


def call(client, operation, name, **more):
    method, template, wanted = operation
    values = VALUES | {"name": name, "dataset": name, "namespace": "waypost"}
    parameters = {key: values[key] for key in wanted} | more
    if template == "/along" and method == "GET":
        parameters["polyline"] = VALUES["polyline"]
    if template == "/count" and method == "POST":
        parameters["radius"] = VALUES["radius"]
    if template in ("/route", "/isochrone"):
        parameters |= {"network": "streets", "minutes": 5}
    if template in ("/search", "/photon/{name}/api") and method == "GET":
        parameters["q"] = VALUES["q"]
    if template == "/photon/{name}/structured":
        parameters["city"] = VALUES["q"]
    body = READING_POSTS.get(template) if method == "POST" else None
    return client.request(method, template.format(**values), body, **parameters)


def shown(reply, name):
    return reply.status, reply.body.replace(name.encode(), b"NAME")


@pytest.mark.parametrize("flags", [[], ["--private"]], ids=["default", "private"])
def test_every_route_keeps_to_the_rules(flags, guarded, tmp_path):
    (tmp_path / "in").mkdir()
    stranger = guarded("--import-root", tmp_path / "in", *flags)
    owner, reader = authorized(stranger), bearing(stranger, READER)
    owner.load(EXTRACT, "town")
    owner.load(STREETS, "streets", roads="true")
    owner.load(CUSTOMERS, "secret", key="id")
    owner.put_regions(ZONES, "secret").json()
    owner.put_feed("secret", folder=".", mode="add", every="1d").json()
    eventually(
        lambda: b'failures{dataset="secret"}' in owner.get("/metrics").body, "the feed shows"
    )

    for operation in list_operations():
        method, path, _ = operation
        is_read = (
            path not in NOT_FOR_READERS
            if method == "GET"
            else method == "POST" and path in READING_POSTS
        )
        if path in OPEN:
            assert call(stranger, operation, "secret").status == 200, operation
        elif not is_read:
            assert call(stranger, operation, "secret").problem(401), operation
            assert call(stranger, operation, "secret", access_token=TOKEN).problem(401), operation
            assert call(bearing(stranger, AUDITOR), operation, "secret").problem(403), operation
            assert call(stranger, operation, "secret", access_token=READER).problem(403), operation
            assert call(owner, operation, "absent").status not in (401, 403), operation
        else:
            for entitled in (owner, reader, bearing(stranger, AUDITOR)):
                assert call(entitled, operation, "secret").status == 200, operation
            assert call(stranger, operation, "secret", access_token=READER).status == 200, operation
            assert call(stranger, operation, "secret", access_token=TOKEN).problem(401), operation
            for outsider in (stranger, bearing(stranger, NEIGHBOUR), bearing(stranger, "wrong")):
                hidden, absent = (call(outsider, operation, name) for name in ("secret", "absent"))
                assert b"Classified" not in hidden.body, operation
                assert b"secret" not in absent.body, operation
                assert path == "/metrics" or shown(hidden, "secret") == shown(absent, "absent"), (
                    operation
                )
    assert owner.count(dataset="secret") == 2
    assert list(reader.datasets()) == ["secret", "streets"] + ([] if flags else ["town"])


def test_a_caller_must_be_able_to_read_all_that_it_names(guarded):
    stranger = guarded()
    owner = authorized(stranger)
    owner.load(EXTRACT, "town")
    owner.load(CUSTOMERS, "secret")
    assert stranger.get("/count", dataset="town,secret").problem(404)
    assert stranger.get("/nominatim/town,secret/search", q="classified").problem(404)
    assert bearing(stranger, READER).count(dataset="town,secret") == 5
    assert owner.put_regions(ZONES, "secret").json()["public"] is False
    assert stranger.count() == 3
    for asked in ({"within": "secret/Classified North"}, {"by": "regions:secret"}):
        assert "no regions" in stranger.get("/count", **asked).problem(404)
        assert bearing(stranger, READER).count(dataset="town", **asked) > 0

    owner.put_regions(ZONES, "secret", public="true").json()
    assert owner.put_regions(ZONES, "secret").json()["public"] is True
    assert stranger.count(within="secret/Classified North") == 2
    assert stranger.get("/regions").json() == {"regions": ["secret"]}
    owner.delete("/regions/secret")
    owner.put_regions(ZONES, "secret").json()
    assert stranger.get("/regions/secret").problem(404)


def test_with_no_setting_each_version_goes_by_its_source(guarded):
    stranger = guarded()
    owner = authorized(stranger)
    owner.load(EXTRACT)
    assert stranger.datasets()["sample"]["public"] is True
    owner.load(CUSTOMERS)
    link = next_link(owner.near(47, 9, limit=1))
    assert stranger.datasets() == {}
    owner.roll_back().json()
    assert [version["places"] for version in stranger.versions()] == [3]
    assert stranger.follow(link).problem(410)
    assert owner.follow(link).status == 200


def test_a_setting_belongs_to_the_name_until_that_is_deleted(guarded, waypost, data, write_file):
    stranger, elsewhere = guarded(), guarded()
    owner = authorized(stranger)
    owner.load(CUSTOMERS)
    assert owner.attempt(b"no table", public="true")["state"] == "failed"
    assert stranger.datasets() == {}
    owner.load(CUSTOMERS, public="true")
    owner.roll_back().json()
    owner.load(CUSTOMERS)
    assert stranger.count() == 2
    eventually(elsewhere.datasets, "the other service shows it")
    with data.lease():
        assert owner.set_public("sample", False).json()["public"] is False
    assert stranger.datasets() == {}
    eventually(lambda: not elsewhere.datasets(), "the other service hides it")
    assert "public" in owner.put_feed(folder=".", mode="add", public=True).problem(400)
    assert "public" in owner.set_public("sample", "yes").problem(400)

    owner.set_public("sample", True).json()
    eventually(lambda: owner.delete("/datasets/sample").status == 204, "it is removed")
    owner.load(CUSTOMERS)
    assert stranger.datasets() == {}

    path = write_file(EXTRACT)
    for flags, is_shown in ((["--public"], True), (["--public=false"], False), ([], False)):
        version = waypost.import_file(path, data, "--if-changed", *flags, dataset="town")["version"]
        eventually(
            lambda v=version: owner.datasets().get("town", {}).get("version") == v, "it is served"
        )
        eventually(lambda s=is_shown: ("town" in stranger.datasets()) == s, "the setting counts")


def test_links_carry_a_read_token_that_came_in_the_url(guarded):
    stranger = guarded("--access-log")
    authorized(stranger).load(CUSTOMERS, "secret")
    page = stranger.near(47, 9, limit=1, access_token=READER)
    assert names(stranger.follow(next_link(page)).json()) == ["Classified Oy"]
    [template] = stranger.get("/tiles/secret.json", access_token=READER).json()["tiles"]
    assert stranger.follow(template.format(z=0, x=0, y=0)).status == 200
    [collection] = stranger.get("/collections", access_token=READER).json()["collections"]
    assert {stranger.follow(link["href"]).status for link in collection["links"]} == {200}
    assert "access_token" not in next_link(bearing(stranger, READER).near(47, 9, limit=1))

    log = stranger.log()
    assert re.search(r"127\.0\.0\.1 GET /tiles/secret\.json 200 [\d.]+ ms", log)
    assert not re.search(rf"reads-|{TOKEN}|lat=", log)


def test_a_strangers_errors_name_no_hidden_dataset(guarded, data):
    stranger = guarded()
    authorized(stranger).load(CUSTOMERS, "secret")
    (data.path / "store/secret/CURRENT").write_text("?")
    eventually(lambda: stranger.get("/readyz").status == 503, "the damage shows")
    assert "secret" in authorized(stranger).get("/readyz").problem(503)
    for path in ("/readyz", "/datasets", "/count", "/count?dataset=other"):
        assert b"secret" not in stranger.get(path).body


@pytest.mark.parametrize(
    ("line", "cause"), [("a-token Shops", "word 2"), (TOKEN, "--token-file"), ("a\na b", "line 2")]
)
def test_a_wrong_line_of_read_tokens_is_named(line, cause, waypost, data, token_file, write_file):
    flags = ["--token-file", token_file, "--read-token-file", write_file(line.encode(), "readers")]
    result = waypost.run("serve", "--data", data, "--listen", "127.0.0.1:0", *flags)
    assert (result.returncode, cause in result.stderr, TOKEN in result.stderr) == (2, True, False)


@pytest.mark.parametrize(
    "header", ["Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via"]
)
def test_a_proxy_needs_a_token(header, serve, token_file):
    proxied = {header: "192.0.2.1"}
    assert "--token-file" in serve().with_headers(**proxied).get("/datasets").problem(403)
    assert serve("--token-file", token_file).with_headers(**proxied).datasets() == {}


def test_the_manuals_proxy_shows_itself():
    manual = (REPOSITORY / "docs/running.md").read_text()
    assert "proxy_set_header X-Forwarded-For" in re.search(r"```nginx(.*?)```", manual, re.S)[1]


def test_other_users_of_the_machine_cannot_read_the_password_of_a_url(serve, data, tmp_path):
    (tmp_path / "in").mkdir()
    serve("--import-root", tmp_path).put_feed(folder="in", mode="replace").json()
    for path in ("jobs.sqlite", "store/_feeds"):
        assert not (data.path / path).stat().st_mode & stat.S_IRWXO


def test_the_page_asks_for_the_token_that_a_dataset_needs(guarded, page):
    service = guarded()
    authorized(service).load(CUSTOMERS, "secret")
    visit(page, service, dataset="secret", lat=47, lon=9)
    type_into(page, "#token", READER)
    expect_places(page, ["Classified Ltd", "Classified Oy"])

    page.evaluate("sessionStorage.clear()")
    visit(page, service)
    expect(page.locator("#import-status")).to_contain_text("Sign in")
    page.click("#sign-in")
    type_into(page, "#token", TOKEN)
    expect(page.locator("#dataset")).to_have_value("secret")
    expect(page.locator("#sign-in")).to_be_hidden()
    assert TOKEN not in page.url
