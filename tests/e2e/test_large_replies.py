"""A large reply takes little memory however slowly it is read, and a cut one never looks whole."""

import gzip
import http.client
import json
import socket
from contextlib import ExitStack, closing

import pytest

from support.client import ids
from support.paths import RELEASE_BINARY, SANITIZED_BINARY
from support.program import Program
from support.replies import reply_to
from support.waiting import PATIENCE_S, eventually

MIB = 1 << 20
EVERYTHING = "/near?lat=47&lon=9&limit=10000"


def table(rows, columns):
    header = "lat,lon," + ",".join(f"column_{i}" for i in range(columns))
    cells = ",".join(f"v{i % 7}" for i in range(columns))
    lines = (f"{47 + row / 1e5:.5f},9,{cells}" for row in range(rows))
    return "\n".join([header, *lines]).encode()


@pytest.fixture
def plain_program(pytestconfig):
    """A sanitizer keeps freed memory, so its build cannot show what the service holds."""
    path = pytestconfig.getoption("waypost")
    return Program(RELEASE_BINARY if path == SANITIZED_BINARY else path)


@pytest.fixture
def ask():
    """Returns a response whose body is not read yet, and of which the kernel holds little."""
    with ExitStack() as stack:

        def begin(service, target, body=None):
            connection = stack.enter_context(closing(service.connect()))
            connection.sock = socket.socket()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
            connection.sock.settimeout(PATIENCE_S)
            connection.sock.connect((connection.host, connection.port))
            connection.request("POST" if body else "GET", target, body)
            return stack.enter_context(connection.getresponse())

        yield begin


@pytest.mark.parametrize("route", ["near", "sql"])
def test_clients_that_do_not_read_hold_little_memory(route, plain_program, serve, ask):
    service = serve(program=plain_program)
    service.load(table(10_000, 400 if route == "near" else 1))
    statement = json.dumps({"sql": "SELECT id, printf('%.2000c', 'a') FROM sample"})
    request = [EVERYTHING] if route == "near" else ["/sql", statement]
    before = service.own_memory_bytes()

    responses = [ask(service, *request) for _ in range(20)]
    assert {response.status for response in responses} == {200}
    assert service.own_memory_bytes() - before < 256 * MIB
    assert service.count() == 10_000
    # Each row is on a line of its own.
    body = responses[0].read()
    assert body.count(b"\n") > 10_000
    assert body.endswith(b"]}\n")


def test_replies_over_the_limit_are_refused_or_visibly_cut(plain_program, serve, ask):
    # The first rows fill the kernel's buffers. Only then come rows that need more memory.
    small, large = b"47,9,%b\n" % (b"a" * 2000), b"48,9,%b\n" % (b"\x01" * 900_000)
    service = serve(program=plain_program)
    service.load(b"lat,lon,note\n" + small * 9000 + large * 10)
    victim = ask(service, EVERYTHING)
    assert victim.status == 200

    crowd = []
    while not crowd or crowd[-1].status == 200:
        assert len(crowd) < 60, "no reply is ever refused"
        crowd.append(ask(service, "/near?lat=48&lon=9"))
    assert (crowd[-1].status, crowd[-1].headers["Retry-After"]) == (503, "1")
    assert "256 MiB" in json.load(crowd[-1])["detail"]
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        victim.read()
    assert "the reply was cut" in service.log()


TARGETS = {
    "near": EVERYTHING,
    "csv": EVERYTHING + "&f=csv",
    "items": "/collections/sample/items?limit=10000",
    "groups": "/count?by=note",
}


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_large_reply_is_the_same_however_it_is_sent(target, service):
    rows = (b"47,9,%b%d\n" % (b"a" * 300, row) for row in range(3000))
    service.load(b"lat,lon,note\n" + b"".join(rows))
    descriptors = service.descriptors()
    reply = service.get(target)
    if "csv" in target:
        assert len(reply.csv()) == 3001
    else:
        assert len(reply.json()["groups"] if "by=" in target else set(ids(reply.json()))) == 3000
    assert (
        gzip.decompress(service.get(target, headers={"Accept-Encoding": "gzip"}).body) == reply.body
    )

    with closing(service.connect()) as connection:
        for method, body in [("HEAD", b""), ("GET", reply.body), ("GET", reply.body)]:
            connection.request(method, target)
            assert connection.getresponse().read() == body

    assert int(service.request("HEAD", target).headers["Content-Length"]) == len(reply.body)

    # HTTP/1.0 has no chunks, so only a length can show that the reply is whole.
    with closing(service.connect()) as connection:
        host = f"{connection.host}:{connection.port}"
        connection.send(f"GET {target} HTTP/1.0\r\nHost: {host}\r\n\r\n".encode())
        old = reply_to(connection)
    assert (old.body, int(old.headers["Content-Length"])) == (reply.body, len(reply.body))

    with closing(service.connect()) as connection:
        connection.request("GET", target)
        connection.sock.recv(1)
    eventually(lambda: service.descriptors() <= descriptors, "no file is left open")


def test_a_stream_outlives_its_dataset_but_not_the_service(service, ask):
    service.load(b"lat,lon,note\n" + b"47,9,%b\n" % (b"a" * 2000) * 9000)
    finished, cut = ask(service, EVERYTHING), ask(service, EVERYTHING)
    assert service.delete("/datasets/sample").status == 204
    assert len(json.load(finished)["features"]) == 9000
    service.stop()
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        cut.read()
