"""One slow request, disk or client holds up no other, and costs a bounded amount."""

import itertools
import json
import resource
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from support.disk import HANG, Disk
from support.editions import Edition
from support.program import Program
from support.replies import reply_to
from support.waiting import PATIENCE_S, eventually

# Longer than any test waits, so an answer under this deadline did not come from running it out.
ENDLESS = ("--deadline", 3600)
FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
# Each cell takes 600 million steps, so that all of them take a minute or more.
NOTES = b"lat,lon,note\n" + b"47,9,%b\n" % (b"a" * 200_000) * 60
COSTLY_LIKE = "where=note+LIKE+'%25" + "_" * 3000 + "?'"
ROUTES = {
    "near": "/near?lat=47&lon=9&",
    "count": "/count?",
    "tile": "/tiles/sample/0/0/0.png?",
    "items": "/collections/sample/items?",
}
SAMPLE = Edition(0, 5)


@pytest.fixture
def connect():
    """Opens a connection that lasts until the test ends."""
    with ExitStack() as stack:

        def open_one(service):
            connection = stack.enter_context(closing(service.connect()))
            connection.connect()
            return connection

        yield open_one


def is_answered(connection, within_s=0):
    poll = select.poll()
    poll.register(connection.sock, select.POLLIN)
    return bool(poll.poll(within_s * 1000))


def status_on(connection):
    """Returns the status, and leaves the connection ready for another request."""
    response = connection.getresponse()
    response.read()
    return response.status


def await_work(service):
    begun = service.processor_s()
    eventually(lambda: service.processor_s() > begun + 0.2, "the service is at work")


def is_resting(service):
    before = service.processor_s()
    time.sleep(0.5)
    return service.processor_s() - before < 0.03


@pytest.mark.parametrize("route", ROUTES)
def test_a_costly_pattern_ends_at_the_deadline(route, serve):
    service = serve("--deadline", 1)
    service.load(NOTES)
    before = service.processor_s()
    assert "--deadline" in service.get(ROUTES[route] + COSTLY_LIKE).problem(504)
    assert service.processor_s() - before < 3


@pytest.mark.parametrize("route", ["near", "count"])
def test_a_costly_pattern_holds_up_nobody_and_ends_with_its_client(route, serve, connect):
    service = serve(*ENDLESS, "--threads", 1)
    service.load(NOTES)
    asker, before = connect(service), service.processor_s()
    asker.request("GET", ROUTES[route] + COSTLY_LIKE)
    await_work(service)

    assert service.get("/healthz").status == 200
    assert not is_answered(asker)
    asker.close()
    eventually(lambda: is_resting(service), "the work stops")
    assert service.processor_s() - before < 10


@pytest.mark.parametrize("kind", ["along", "batch"])
def test_short_requests_never_wait_behind_costly_ones(kind, serve, connect, rng):
    service = serve(*ENDLESS, "--threads", 1)
    service.load(NOTES, "notes")
    service.load(SAMPLE.content())
    line = [[9 + rng.uniform(-1, 1), 47 + rng.uniform(-1, 1)] for _ in range(50)]
    path, body = {
        "along": ("/along?radius=100km&", json.dumps({"type": "LineString", "coordinates": line})),
        "batch": ("/near?", "lat,lon\n47,9\n"),
    }[kind]
    askers = [connect(service) for _ in range(16 if kind == "along" else 4)]
    for asker in askers:
        asker.request("POST", f"{path}dataset=notes&{COSTLY_LIKE}", body)
    await_work(service)

    for cheap in (
        "/tiles/sample/0/0/0.png",
        "/count?dataset=sample&by=name",
        "/collections/sample/items",
        "/datasets/sample/download",
    ):
        other = connect(service)
        other.request("GET", cheap)
        other.sock.settimeout(PATIENCE_S / 6)
        assert status_on(other) == 200
    assert kind == "batch" or not any(map(is_answered, askers))
    for asker in askers:
        asker.close()
    if kind == "batch":
        service.kill()


UPLOADS = {
    "job": lambda service, name: service.upload(SAMPLE.content(), name).status == 202,
    "regions": lambda service, name: service.put_regions(b"{}", name).status == 400,
}


@pytest.mark.parametrize("kind", UPLOADS)
def test_no_sync_of_an_upload_holds_up_other_requests(kind, serve, data, connect):
    disk = Disk(data)
    service = serve("--threads", 1, env=disk.env)
    for nth in itertools.count(1):
        disk.forget()
        disk.arm(HANG, nth, "sync *")
        # The lease keeps the job from running, so that the syncs are the upload's.
        with ThreadPoolExecutor(1) as pool, data.lease(f"upload{nth}"):
            upload = pool.submit(UPLOADS[kind], service, f"upload{nth}")
            try:
                eventually(lambda u=upload: disk.struck() or u.done(), "a sync hangs")
                was_last = upload.done()
                for request in ("POST /jobs?dataset=other", "GET /metrics", "GET /healthz"):
                    other = connect(service)
                    # This upload never sends its body, so it only begins.
                    other.request(*request.split(), headers={"Content-Length": int("?" in request)})
                assert is_answered(other, PATIENCE_S / 4), f"it waits for {disk.struck()}"
            finally:
                disk.heal()
            assert upload.result()
        if was_last:
            break
    assert nth > 1


def test_statements_stop_when_their_clients_leave(serve, connect):
    service = serve(*ENDLESS, "--threads", 2)
    askers = [connect(service) for _ in range(6)]
    for asker in askers:
        asker.request("POST", "/sql", json.dumps({"sql": FOREVER}))
    await_work(service)
    for asker in askers:
        asker.close()
    before = service.processor_s()

    next_asker = connect(service)
    next_asker.request("POST", "/sql", json.dumps({"sql": "SELECT 1"}))
    assert is_answered(next_asker, PATIENCE_S / 4)
    assert reply_to(next_asker).json()["rows"] == [[1]]
    eventually(lambda: is_resting(service), "the work stops")
    assert service.processor_s() - before < 5


def test_a_write_is_carried_out_though_its_client_leaves(serve, data, connect):
    disk = Disk(data)
    service = serve(env=disk.env)
    disk.arm(HANG, 1, "sync */upload")
    uploader = connect(service)
    uploader.request("POST", "/jobs?dataset=sample&objects=nodes", SAMPLE.content())
    try:
        eventually(disk.struck, "the upload is whole")
        uploader.close()
        time.sleep(1)  # for the leaving to be noticed
    finally:
        disk.heal()
    eventually(lambda: "sample" in service.datasets(), "the job is done")


@pytest.mark.parametrize("after_a_request", [False, True])
def test_dripped_headers_are_cut_off(after_a_request, serve, connect):
    service = serve("--stall", 1)
    dripper = connect(service)
    if after_a_request:
        dripper.request("GET", "/healthz")
        assert status_on(dripper) == 200
    dripper.send(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
    for _ in range(PATIENCE_S):
        if is_answered(dripper, 0.25):
            break
        dripper.send(b"a")
    assert is_answered(dripper)
    assert "--stall" in reply_to(dripper).problem(408)


def test_a_pause_between_requests_is_no_stall(serve, connect):
    service = serve("--stall", 1)
    connection = connect(service)
    for _ in range(2):
        assert not is_answered(connection, 2)
        connection.request("GET", "/healthz")
        assert status_on(connection) == 200


def test_connections_leave_descriptors_for_the_work(serve, connect, pytestconfig):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    program = Program("prlimit", "--nofile=1024", pytestconfig.getoption("waypost"))
    service = serve(program=program)
    first = connect(service)
    first.request("GET", "/healthz")
    assert status_on(first) == 200

    with ExitStack() as crowd:
        for _ in range(1100):
            crowd.enter_context(socket.create_connection((first.host, first.port), PATIENCE_S))
        late = connect(service)
        late.request("GET", "/healthz")
        assert is_answered(late, PATIENCE_S / 4)
        assert "connections" in reply_to(late).problem(503)

        first.request("POST", "/jobs?dataset=sample&objects=nodes", SAMPLE.content())
        with first.getresponse() as response:
            job = json.load(response)
        first.request("GET", f"/jobs/{job['id']}?wait=60")
        assert json.load(first.getresponse())["state"] == "done"
    eventually(lambda: service.get("/healthz").status == 200, "there is room again")
    assert "ulimit -n" in service.log()
