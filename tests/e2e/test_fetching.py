"""Redirects, logins, certificates and patience in a job for a URL. Every server is a local one."""

import re
import ssl
import subprocess
import time
from base64 import b64encode
from urllib.parse import unquote_to_bytes, urlsplit

import pytest

from support.certificates import self_signed
from support.file_server import FileServer, Handler
from support.paths import REPOSITORY

MANUAL = REPOSITORY / "docs/updates.md"
TABLE = b"name,lat,lon\nAlpha,1,2\n"
LOGIN = "ann:p%40ss"
BASIC = "Basic " + b64encode(b"ann:p@ss").decode()


class RecordingHandler(Handler):
    def do_GET(self):
        self.server.seen.append((unquote_to_bytes(self.path), self.headers["Authorization"]))
        self.path = unquote_to_bytes(self.path).decode("latin-1")
        self.server.closing.wait(self.server.delay_s)
        return super().do_GET()


class RecordingServer(FileServer):
    """`seen` has each request's decoded path and its login. Paths and redirects are in Latin-1."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = RecordingHandler
        self.seen, self.delay_s = [], 0


@pytest.fixture
def web():
    with RecordingServer() as server:
        yield server


@pytest.fixture
def other():
    with RecordingServer() as server:
        yield server


def fetch(service, url):
    return service.run_job(url=url, dataset="sample")


def with_login(server):
    return server.origin.replace("//", f"//{LOGIN}@")


def raw(text):
    return text.encode().decode("latin-1")


def test_a_login_follows_redirects_to_its_own_server_and_to_no_other(serve, web, other):
    service = serve("--fetch-from", web.origin, "--fetch-from", other.origin)
    web.files |= {"/a": f"{web.origin}/b", "/b": "/c", "/c": f"{other.origin[5:]}/d", "/f": TABLE}
    other.files |= {"/d": "/e", "/e": f"{web.origin}/f"}
    assert fetch(service, f"{with_login(web)}/a")["state"] == "done"
    assert web.seen == [(path, BASIC) for path in (b"/a", b"/b", b"/c", b"/f")]
    assert other.seen == [(b"/d", None), (b"/e", None)]


@pytest.mark.parametrize("path", ["/työ/ä b.csv", "/ty%c3%b6/a b.csv?x=ö y"])
@pytest.mark.parametrize("absolute", [False, True])
def test_a_location_with_utf_8_or_a_space_is_followed_as_curl_does(path, absolute, serve, web):
    service = serve("--fetch-from", f"{web.origin}/a", "--fetch-from", f"{web.origin}/ty%C3%B6/")
    web.files["/a"] = (web.origin if absolute else "") + raw(path)
    web.files |= {raw("/työ/ä b.csv"): TABLE, raw("/työ/a b.csv"): TABLE}
    command = ["curl", "--silent", "--location", "--noproxy", "*", f"{web.origin}/a"]
    assert subprocess.check_output(command) == TABLE
    assert fetch(service, f"{web.origin}/a")["state"] == "done"
    assert web.seen[2:] == web.seen[:2]

    web.files["/a"] = raw("/yö/ä b.csv")
    assert "--fetch-from" in fetch(service, f"{web.origin}/a")["error"]
    assert len(web.seen) == 5


def test_a_private_ca_is_trusted_through_ca_file(serve, tmp_path):
    certificate, key = self_signed(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = FileServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.files["/a.csv"] = TABLE
    origin = server.origin.replace("http", "https")
    with server:
        trusting = serve("--fetch-from", origin, "--ca-file", certificate)
        assert fetch(trusting, f"{origin}/a.csv")["state"] == "done"
        trusting.stop()
        assert "--ca-file" in fetch(serve("--fetch-from", origin), f"{origin}/a.csv")["error"]


def test_the_first_byte_may_take_longer_than_a_stall(serve, web):
    web.files["/a.csv"], web.delay_s = TABLE, 3.5
    service = serve("--fetch-from", web.origin, "--stall", 1)
    assert fetch(service, f"{web.origin}/a.csv")["state"] == "done"


def test_the_first_byte_has_the_deadline(serve, web):
    web.files["/a.csv"], web.delay_s = TABLE, 600
    service = serve("--fetch-from", web.origin, "--deadline", 2)
    started = time.monotonic()
    assert "--deadline" in fetch(service, f"{web.origin}/a.csv")["error"]
    assert time.monotonic() - started >= 2


def test_a_replication_folder_that_redirects_to_a_storage_host_needs_both_prefixes(
    serve, web, other
):
    """The manual's recipe for the planet, with local servers in place of its two hosts."""
    recipe = re.search(r"```sh\n(waypost serve [^`]*planet[^`]*)```", MANUAL.read_text())[1]
    front, storage = (urlsplit(url).path for url in re.findall(r"--fetch-from (\S+)", recipe))
    folder = urlsplit(re.search(r'"replication": "(.*?)"', recipe)[1]).path.rstrip("/")
    state = f"{folder}/state.txt"
    web.files[state] = f"{other.origin}/planet{state}"
    other.files[f"/planet{state}"] = TABLE
    alone = serve("--fetch-from", web.origin + front)
    error = fetch(alone, web.origin + state)["error"]
    assert f"{other.origin}/planet{state} is under no --fetch-from" in error
    assert not other.seen
    alone.stop()
    both = serve("--fetch-from", web.origin + front, "--fetch-from", other.origin + storage)
    assert fetch(both, web.origin + state)["state"] == "done"
