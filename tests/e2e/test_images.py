"""The images of docker/compose.yaml, built and run as that file says."""

import os
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support import pbf, synthetic
from support.client import Client, ids, names
from support.containers import Project
from support.paths import REPOSITORY


def assert_serves_both(client, page):
    street = client.near(47, 9, dataset="street")
    assert (street["engine"], names(street)) == ("hive", ["Cafe 0", "Cafe 1", "Cafe 2"])
    florists = client.near(60.1699, 24.9384, dataset="helsinki", tag="shop=florist")
    assert (florists["engine"], ids(florists)[0]) == ("hive", "n6049453042")
    page.goto(
        f"{client.origin}/?dataset=helsinki&lat=60.1699&lon=24.9384&search=florists&travel=walk"
    )
    expect(page.locator("#places > tr").first).to_contain_text(names(florists)[0])
    page.goto("about:blank")


@pytest.mark.exhaustive
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_the_demo_takes_a_file_and_keeps_it_through_a_restart(tmp_path, browser):
    with ExitStack() as stack:
        project = Project(REPOSITORY / "docker/compose.yaml", tmp_path, stack)
        client, page = Client(project.publish("waypost")), browser.new_page()
        page.route(lambda url: not url.startswith(client.origin), lambda route: route.abort())
        with project.up() as containers:
            token = re.search(r"Bearer (\w+)", containers["waypost"].log.read_text())[1]
            owner = client.with_headers(Authorization=f"Bearer {token}")
            job = owner.load(pbf.extract(synthetic.street(3)), "street")
            assert job["stages"]["buffer"]["worked_s"] > 0
            assert not list(tmp_path.glob("waypost/store/*"))
            assert list(tmp_path.glob("datanode/**/blk_*"))
            assert_serves_both(client, page)
            versions = {name: each["version"] for name, each in client.datasets().items()}
        with project.up():
            assert {name: each["version"] for name, each in client.datasets().items()} == versions
            assert_serves_both(client, page)
            assert owner.load(pbf.extract(synthetic.street(4)), "street")["counts"]["places"] == 4
