"""Fixtures of the end-to-end tests."""

import random
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from support import pbf
from support.browsing import SIZES, TOWN
from support.client import TOKEN
from support.county import County
from support.disk import Disk
from support.folder import DataFolder
from support.page_watch import PageWatch
from support.program import Program
from support.service import Service
from support.tile_server import TileServer
from support.valley import valley

PAGE_PATIENCE_MS = 30_000


@pytest.fixture(scope="session")
def waypost(pytestconfig):
    return Program(pytestconfig.getoption("waypost"))


@pytest.fixture
def rng(request):
    """Depends on the seed and the test's name only, so that one test can be replayed alone."""
    seed = request.config.getoption("seed")
    print(f"replay with --seed={seed}")
    return random.Random(f"{seed} {request.node.name}")


@pytest.fixture
def data(tmp_path):
    return DataFolder(tmp_path / "data")


@pytest.fixture
def new_disk(tmp_path_factory):
    """Makes an empty data folder, and the disk that fails under it."""

    def make():
        data = DataFolder(tmp_path_factory.mktemp("lane") / "data")
        return data, Disk(data)

    return make


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="sample.osm.pbf"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def token_file(write_file):
    path = write_file(f"{TOKEN}\n".encode(), "token")
    path.chmod(0o600)
    return path


@pytest.fixture(scope="session")
def running_tile_server():
    with TileServer() as server:
        yield server


@pytest.fixture
def tiles(running_tile_server):
    running_tile_server.requests.clear()
    running_tile_server.broken = False
    return running_tile_server


@pytest.fixture
def serve(waypost, data, tiles):
    """Starts services on the test's data folder. Each must end cleanly when the test does."""
    defaults = ["--listen", "127.0.0.1:0", "--data", data, "--tile-url", tiles.url_template]
    with ExitStack() as services:

        def start(*arguments, program=waypost, **options):
            service = Service(program, "serve", *defaults, *arguments, **options)
            return services.enter_context(service)

        yield start


@pytest.fixture
def service(serve):
    return serve()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH; tests/run installs it"
    expect.set_options(timeout=PAGE_PATIENCE_MS)
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_loopback])
        yield browser
        browser.close()


@pytest.fixture
def page(browser, tiles):
    """A tab that fails its test on any error, a dialog, or a request to a third party."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    watch = PageWatch(page, tiles.origin)
    yield page
    faults = list(watch.faults)
    page.close()
    assert faults == []


@pytest.fixture(params=["desktop", pytest.param("phone", marks=pytest.mark.slow)])
def screen(request, page):
    """The page, at each size."""
    page.set_viewport_size(SIZES[request.param])
    return page


@pytest.fixture
def county(service):
    made = County()
    made.load(service)
    return made


@pytest.fixture
def towns(service):
    return valley().load(service)


@pytest.fixture
def town(service):
    service.load(pbf.extract(TOWN), "town")
    return service
