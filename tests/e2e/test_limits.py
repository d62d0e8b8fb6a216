"""Past a limit on how much may wait or be sent, the refusal comes at once and names it."""

import json
import re
import resource
import selectors
from contextlib import ExitStack, closing, suppress

import pytest

from support.editions import Edition
from support.paths import RELEASE_BINARY
from support.program import Program
from support.replies import reply_to
from support.waiting import PATIENCE_S, eventually

SAMPLE = Edition(0, 5)
JOBS, CONNECTIONS, QUEUED_REQUESTS, VERTICES = 64, 4096, 1024, 5_000_000
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
BODIES = {
    "256.0 GiB": ("POST", "/jobs?dataset=sample", 256 << 30),
    "128.0 MiB": ("PUT", "/regions/zones", 128 << 20),
    "1.0 MiB": ("POST", "/sql", 1 << 20),
}


def assert_asked_to_wait(reply, limit):
    assert re.search(rf"\b{limit}\b", reply.problem(503).replace(",", ""))
    assert int(reply.headers["Retry-After"]) > 0


@pytest.fixture
def connect():
    """Opens a connection that lasts until the test ends, however many there are."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < CONNECTIONS + 500:
        pytest.skip("needs a higher limit on open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        yield lambda service: stack.enter_context(closing(service.connect()))


def test_queued_jobs(service, data):
    content = SAMPLE.content()
    with data.lease():
        queued = [service.submit(content) for _ in range(JOBS)]
        assert_asked_to_wait(service.upload(content), JOBS)
        assert len(data.work_files()) == JOBS
        assert service.delete(f"/jobs/{queued.pop()['id']}").status == 200
        queued.append(service.submit(content))
    assert {service.finish(job)["state"] for job in queued} == {"done"}


def test_connections(serve, connect):
    service = serve(program=Program(RELEASE_BINARY))

    def health_on(connection):
        connection.request("GET", "/healthz")
        response = connection.getresponse()
        response.read()
        return response.status

    held = [connect(service) for _ in range(CONNECTIONS)]
    # Those that started the service may take a moment to be counted as closed.
    for connection in held:
        eventually(lambda each=connection: health_on(each) == 200, "it is within the limit")
    assert_asked_to_wait(service.get("/datasets"), CONNECTIONS)

    held.pop().close()
    eventually(lambda: service.get("/datasets").status == 200, "there is room again")


def test_queries_in_flight(serve, connect):
    service = serve("--threads", 1, "--deadline", 3600)
    service.load(SAMPLE.content())
    with selectors.DefaultSelector() as answered:
        for _ in range(QUEUED_REQUESTS + 10):
            connection = connect(service)
            connection.request("POST", "/sql", json.dumps({"sql": FOREVER}))
            answered.register(connection.sock, selectors.EVENT_READ, connection)
        (key, _), *_ = answered.select(PATIENCE_S)
    assert_asked_to_wait(reply_to(key.data), QUEUED_REQUESTS)
    assert service.count() == SAMPLE.size
    service.stop()


@pytest.mark.parametrize("limit", BODIES)
def test_a_body_that_is_declared_too_large_need_not_be_sent(limit, service, data):
    method, path, size = BODIES[limit]
    reply = service.request(method, path, headers={"Content-Length": str(size + 1)})
    assert limit in reply.problem(413).replace("\N{NO-BREAK SPACE}", " ")
    assert data.work_files() == []


@pytest.mark.parametrize("limit", ["128.0 MiB", "1.0 MiB"])
def test_a_chunked_body_is_refused_before_its_end(limit, service, data):
    method, path, size = BODIES[limit]
    chunk = b"10000\r\n" + b" " * 0x10000 + b"\r\n"
    with closing(service.connect()) as connection:
        connection.request(method, path, headers={"Transfer-Encoding": "chunked"})
        with suppress(ConnectionError):
            for _ in range(size // 0x10000 + 1):
                connection.send(chunk)
        assert limit in reply_to(connection).problem(413).replace("\N{NO-BREAK SPACE}", " ")
    eventually(lambda: not data.work_files(), "what was sent is removed")


@pytest.mark.slow
def test_polygon_vertices(serve):
    service = serve(program=Program(RELEASE_BINARY))
    ring = b"[0,0],[1,0],[1,1]," * (VERTICES // 3 + 1) + b"[0,0]"
    geometry = b'{"type": "Polygon", "coordinates": [[%b]]}' % ring
    feature = b'{"type": "Feature", "properties": {"name": "a"}, "geometry": %b}' % geometry
    assert f"{VERTICES} vertices" in service.put_regions(feature).problem(413)
    assert service.get("/regions/zones").problem(404)
