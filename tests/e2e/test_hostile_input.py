"""Input made to use a service up is refused, under a memory cap, while others are answered."""

import bz2
import gzip
import itertools
import json
import lzma
import re
import select
import tarfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from io import BytesIO

import pyarrow
import pytest
import shapefile

from support import editions, pbf
from support.editions import Edition
from support.packing import zipped
from support.paths import RELEASE_BINARY
from support.program import Program
from support.replies import reply_to
from support.waiting import PATIENCE_S, eventually

MIB = 1 << 20
# The kernel counts each thread's whole stack against the cap, so the peak has a bound of its own.
CAPPED = Program("prlimit", f"--data={512 * MIB}", RELEASE_BINARY)
# Each of two threads may hold a PBF blob of 32 MiB twice: unpacked, and decoded.
PEAK_BYTES = (2 * 64 + 48) * MIB
PROCESSOR_S = 10
SAMPLE = Edition(0, 20)
HEADER = b"lat,lon,name\n"
DEEP = 100_000
ROWS = b"1,2,x\n" * 50_000


def zstd(content):
    return pyarrow.compress(content, "zstd", asbytes=True)


def bomb(pack, filler, start=HEADER):
    """Unpacks to 16 GiB. Each of these formats allows one packed piece after another."""
    return pack(start) + pack(filler * (16 * MIB // len(filler))) * 1024


def tar_with_endless_notes():
    """A reader has to unpack even the member that it skips."""
    notes = tarfile.TarInfo("README")
    notes.size = 1 << 40
    return zstd(notes.tobuf()) + zstd(bytes(64 * MIB)) * (notes.size // (64 * MIB))


def pbf_of_packed_nothing():
    """Blobs within the format's limit, each filled by a field that readers ignore."""
    block = pbf.bytes_field(1, pbf.bytes_field(1, b"")) + pbf.bytes_field(99, bytes(31 * MIB))
    return pbf.header() + pbf.compressed("OSMData", block, "zstd") * 8192


def zip_of_zeros(name, mebibytes):
    buffer = BytesIO()
    archive = zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED)
    with archive, archive.open(name, "w") as member:
        for _ in range(mebibytes):
            member.write(bytes(MIB))
    return buffer.getvalue()


UNPACKED, ROW = "unpacks to", "1 MiB"
# How to make each file, and what its refusal must name.
FILES = {
    "endless_line": (lambda: HEADER + b"1,2," + b"x" * (200 * MIB), ROW),
    "endless_header": (lambda: b"x" * (200 * MIB), "header"),
    "endless_quote": (lambda: HEADER + b'1,2,"' + b"x\n" * (100 * MIB), ROW),
    "endless_columns": (lambda: HEADER + b"," * (200 * MIB), ROW),
    "gzip_bomb": (lambda: bomb(gzip.compress, b"x"), f"{ROW}|{UNPACKED}"),
    "bzip2_bomb": (lambda: bomb(bz2.compress, b"x"), f"{ROW}|{UNPACKED}"),
    "xz_bomb": (lambda: bomb(lzma.compress, b"x"), f"{ROW}|{UNPACKED}"),
    "bomb_of_blank_lines": (lambda: bomb(zstd, b"\n"), f"{ROW}|{UNPACKED}"),
    "bomb_of_good_rows": (lambda: bomb(zstd, b"1,2,x\n"), UNPACKED),
    "bomb_in_a_skipped_member": (tar_with_endless_notes, UNPACKED),
    "bomb_of_pbf_blobs": (pbf_of_packed_nothing, UNPACKED),
    "one_long_key_for_all": (lambda: b"lat,lon," + b"k" * 100_000 + b"\n" + ROWS, UNPACKED),
    "all_on_one_spot": (lambda: HEADER + b"0,0,x\n" * 3_000_000, "one spot"),
    "one_huge_pbf_blob": (
        lambda: pbf.header() + pbf.compressed("OSMData", bytes(200 * MIB), "zstd"),
        "32 MiB",
    ),
    "endless_tag": (lambda: pbf.extract([pbf.Node(1, 0, 0, {"a": "x" * (20 * MIB)})]), ROW),
}


@pytest.fixture
def capped(serve, data):
    """A service under the cap. Somebody else asks it all the while, and must get right answers."""
    service = serve("--memory", "64M", "--threads", 2, "--stall", 2, program=CAPPED)
    service.load(SAMPLE.content())
    over = threading.Event()

    def keep_asking():
        while editions.served(service, SAMPLE) and not over.wait(0.05):
            pass

    with ThreadPoolExecutor(1) as pool:
        bystander = pool.submit(keep_asking)
        yield service
        over.set()
    bystander.result()
    assert editions.served(service, SAMPLE)
    assert service.peak_memory_bytes() < PEAK_BYTES
    for job in service.jobs():
        service.delete(f"/jobs/{job['id']}")
    eventually(lambda: not data.work_files(), "the refused input is removed")


@pytest.mark.parametrize("name", FILES)
def test_a_hostile_file_fails_its_job(name, capped):
    make, limit = FILES[name]
    job = capped.submit(make())
    eventually(lambda: capped.is_idle() or capped.processor_s() > PROCESSOR_S, "the job ends")
    assert capped.is_idle(), f"it is still at work after {PROCESSOR_S} s of processor time"
    job = capped.finish(job)
    assert job["state"] == "failed"
    assert re.search(limit, job["error"]), job["error"]


@pytest.mark.slow
def test_a_bomb_for_a_shapefile_is_refused(capped):
    reply = capped.put_regions(zip_of_zeros("zones.shp", 1100))
    assert UNPACKED in reply.problem(413)
    assert capped.processor_s() < PROCESSOR_S


def shapefile_of(shapes):
    files = {ending: BytesIO() for ending in ("shp", "shx", "dbf")}
    with shapefile.Writer(shapeType=shapefile.POLYGON, **files) as writer:
        writer.field("name", "C", 1)
        for rings in shapes:
            writer.record("a")
            writer.poly(rings) if rings else writer.null()
    return zipped({f"zones.{ending}": file.getvalue() for ending, file in files.items()})


def test_regions_that_would_fill_the_memory_are_refused(capped):
    assert "no GeoJSON" in capped.put_regions("[" + "{}," * 4_000_000 + "{}]").problem(400)
    triangle = [[0, 0], [0, 1], [1, 0], [0, 0]]
    polygon = json.dumps({"type": "Polygon", "coordinates": [triangle]})
    assert "--memory" in capped.put_regions(f"{polygon}\n" * 200_000).problem(413)
    assert "--memory" in capped.put_regions(shapefile_of([[triangle]] * 70_000)).problem(413)


def test_a_shape_of_very_many_rings_meets_the_deadline(serve):
    corners = [(x / 10, y / 10) for x in range(400) for y in range(250)]
    rings = [[(x, y), (x, y + 0.01), (x + 0.01, y), (x, y)] for x, y in corners]
    service = serve("--deadline", 0.5)
    assert "deadline" in service.put_regions(shapefile_of([rings])).problem(504)
    assert service.processor_s() < PROCESSOR_S


@pytest.mark.parametrize(("opening", "closing_"), [("(", ")"), ("NOT+", "")], ids=["(", "NOT"])
def test_a_filter_nested_100_000_deep_is_refused(opening, closing_, capped):
    with closing(capped.connect()) as connection:
        # The refusal may come, and the connection close, before all is sent.
        with suppress(ConnectionError):
            connection.request("GET", f"/count?where={opening * DEEP}a=1{closing_ * DEEP}")
        assert reply_to(connection).status == 414


def test_the_deepest_filter_that_can_be_sent_is_refused_by_name(capped):
    assert "32" in capped.get(f"/count?where={'(' * 3990}a=1{')' * 3990}").problem(400)


def test_other_things_nested_100_000_deep_are_refused(capped):
    assert "100000" in capped.sql(f"SELECT {'(' * DEEP}1{')' * DEEP}").problem(413).replace(",", "")
    assert capped.sql(f"SELECT {'(' * 40_000}1{')' * 40_000}").problem(400)
    assert capped.request("POST", "/sql", "[" * DEEP + "]" * DEEP).problem(400)
    assert capped.put_regions("[" * DEEP + "]" * DEEP).problem(400)


def begin_upload(connection, route):
    connection.request(*route, HEADER, {"Content-Length": str(MIB)})


ROUTES = [("POST", "/jobs?dataset=sample"), ("PUT", "/regions/zones"), ("POST", "/sql")]


def test_stalled_uploads_are_refused(capped):
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(capped.connect())) for _ in range(60)]
        for connection, route in zip(connections, itertools.cycle(ROUTES)):
            begin_upload(connection, route)
        for connection in connections:
            assert "--stall" in reply_to(connection).problem(408)


def test_an_upload_that_only_drips_is_refused(capped):
    give_up = time.monotonic() + PATIENCE_S
    with closing(capped.connect()) as connection:
        begin_upload(connection, ROUTES[0])
        with suppress(ConnectionError):
            while not select.select([connection.sock], [], [], 0.1)[0]:
                assert time.monotonic() < give_up, "it may drip for ever"
                connection.send(b"1")
        assert "256 bytes a second" in reply_to(connection).problem(408)
