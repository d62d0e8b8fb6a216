"""From a real extract to an answer, as the README promises, with the release build."""

import subprocess

import pytest
from playwright.sync_api import expect

from support import extracts
from support.client import distances, ids, names
from support.curl import curl
from support.paths import RELEASE_BINARY, REPOSITORY
from support.program import Program
from support.service import Service

RELEASE = Program(RELEASE_BINARY)
SCREENSHOT = REPOSITORY / "build/screenshots/andorra.png"


def assert_serves_helsinki(service):
    assert service.count() == 8106
    florists = service.near(60.1699, 24.9384, tag="shop=florist")
    assert len(ids(florists)) == 5
    assert (ids(florists)[0], distances(florists)[0]) == ("n6049453042", 235.609)


def test_the_helsinki_sample(serve):
    assert_serves_helsinki(serve(extracts.helsinki(), "--objects", "nodes", program=RELEASE))


@pytest.mark.slow
def test_run_serves_helsinki_from_a_fresh_clone(tmp_path):
    clone = tmp_path / "waypost"
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
    flags = ["--listen", "127.0.0.1:0", "--objects", "nodes"]
    with Service(Program(clone / "run", checks={}), *flags, start_within_s=1200) as service:
        assert_serves_helsinki(service)
        assert "curl" in service.output() + service.log()
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""


def test_andorra_from_curl_to_the_map(serve, page):
    path = extracts.real_extract("andorra-2021.osm.pbf")
    service = serve(program=RELEASE)
    url = f"{service.origin}/jobs?dataset=andorra&objects=nodes"
    status, job = curl("--data-binary", f"@{path}", url)
    assert status == 202
    job = service.finish(job)
    assert (job["state"], job["counts"]["places"]) == ("done", 11_127)

    cafes = service.near(42.5078, 1.5211, tag="amenity=cafe")
    assert (ids(cafes)[0], distances(cafes)[0]) == ("n4268047996", 133.701)

    page.goto(f"{service.origin}/?dataset=andorra&lat=42.5078&lon=1.5211&tag=amenity=cafe")
    expect(page.locator("#places > tr").first).to_contain_text(names(cafes)[0])
    expect(page.locator(".place-marker").first).to_be_in_viewport()
    page.screenshot(path=SCREENSHOT, animations="disabled")
