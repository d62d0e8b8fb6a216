"""A file can make Waypost and GDAL read no other file, and open no connection."""

import ctypes
import io
import os
import select
import socket
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.packing import zipped
from support.regions import ZONES, zipped_shapefile
from support.waiting import eventually

SECRET = "privateword"
KML = '<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{}</Document></kml>'
PLACEMARK = "<Placemark><name>{}</name><Point><coordinates>1,2</coordinates></Point></Placemark>"


@pytest.fixture
def listener():
    """The URL of a local port to which nothing may connect."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/a"
        assert not select.select([server], [], [], 0)[0], "something connected"


@pytest.fixture
def table(write_file):
    return write_file(f"name,lat,lon\n{SECRET},1,2\n".encode(), "outside/private.csv")


def import_without_leak(service, content):
    job = service.finish(service.submit(content, force="true"))
    assert SECRET not in str(job)
    assert SECRET not in service.get("/near", lat=1, lon=2).body.decode()
    return job


def test_a_vrt_is_refused(service, table, listener):
    for source in (table, f"/vsicurl/{listener}"):
        layer = f'<OGRVRTLayer name="private"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
        content = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>".encode()
        assert "convert it" in import_without_leak(service, content)["error"]
        assert import_without_leak(service, zipped({"doc.kml": content}))["state"] == "failed"


def test_a_network_link_is_not_followed(service, write_file, listener):
    other = write_file(KML.format(PLACEMARK.format(SECRET)).encode(), "outside/private.kml")
    links = "".join(
        f"<NetworkLink><Link><href>{target}</href></Link></NetworkLink>"
        for target in (other, listener)
    )
    style = f"<Placemark><styleUrl>{listener}#a</styleUrl></Placemark>"
    document = KML.format(links + style + PLACEMARK.format("Own"))
    for content in (document.encode(), zipped({"doc.kml": document})):
        import_without_leak(service, content)


def test_entities_are_not_expanded(service, table, listener):
    for target in (table, listener):
        head = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "{target}">]>'
        osm = f'{head}<osm><node id="1" lat="1" lon="1">&e;</node></osm>'
        assert "DOCTYPE" in import_without_leak(service, osm.encode())["error"]
        import_without_leak(service, (head + KML.format(PLACEMARK.format("&e;"))).encode())
        gpx = f'{head}<gpx version="1.1"><wpt lat="1" lon="2"><name>&e;</name></wpt></gpx>'
        import_without_leak(service, gpx.encode())


def test_a_virtual_table_reads_no_local_file(service, table, tmp_path):
    (tmp_path / "own.csv").write_text("name,WKT\nOwn,POINT (2 1)\n")
    command = ["ogr2ogr", "a.gpkg", "own.csv", "-a_srs", "EPSG:4326", "-lco", "SPATIAL_INDEX=NO"]
    subprocess.run(command, cwd=tmp_path, check=True)
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.executescript(f"""
            CREATE TABLE base AS SELECT fid, geom FROM own;
            DROP TABLE own;
            CREATE VIEW own AS
                SELECT fid, geom, (SELECT group_concat(name) FROM other) AS name FROM base;
            PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES ('table', 'other', 'other', 0,
                'CREATE VIRTUAL TABLE other
                 USING VirtualText("{table}", "UTF-8", 1, POINT, DOUBLEQUOTE, ",")');
        """)
    import_without_leak(service, (tmp_path / "a.gpkg").read_bytes())


def test_names_in_a_zip_cannot_lead_out(service, data, tmp_path):
    with zipfile.ZipFile(io.BytesIO(zipped_shapefile(ZONES))) as plain:
        members = {f"../../../../{name}": plain.read(name) for name in plain.namelist()}
    import_without_leak(service, zipped(members))
    assert not list(tmp_path.rglob("zones.*"))
    assert not data.work_files()


@pytest.fixture
def serve_with_stand_in(serve, write_file):
    """A service whose ogr2ogr is a shell script."""

    def start(script):
        program = write_file(f"#!/bin/bash\n{script}\n".encode(), "bin/ogr2ogr")
        program.chmod(0o755)
        return serve(env={"PATH": f"{program.parent}:{os.environ['PATH']}", "HINT": SECRET})

    return start


GPX = b'<gpx version="1.1"><wpt lat="1" lon="2"/></gpx>'


def test_the_converter_has_no_sockets_no_environment_and_no_other_files(
    serve_with_stand_in, table, listener, data
):
    port = urlsplit(listener).port
    service = serve_with_stand_in(
        f'exec >&2; echo "[$HINT]"; echo a >/dev/tcp/127.0.0.1/{port}; /usr/bin/cat {table}; exit 3'
    )
    error = service.finish(service.submit(GPX))["error"]
    assert "ogr2ogr failed: []" in error
    assert "socket: Operation not permitted" in error
    if has_landlock():
        assert SECRET not in error
    assert not data.work_files()


def has_landlock():
    create_ruleset, ask_for_version = 444, 1
    return ctypes.CDLL(None).syscall(create_ruleset, None, 0, ask_for_version) > 0


def start_hung_job(serve_with_stand_in, data):
    service = serve_with_stand_in("echo $$ >pid; exec /usr/bin/sleep 600")
    job = service.submit(GPX)
    pid = eventually(
        lambda: "".join(file.read_text() for file in data.path.glob("work/*/gdal/pid")), "it runs"
    )
    return service, job, Path("/proc", pid.strip())


def test_cancelling_ends_the_converter(serve_with_stand_in, data):
    service, job, process = start_hung_job(serve_with_stand_in, data)
    assert service.delete(f"/jobs/{job['id']}").json()["state"] == "cancelled"
    assert not process.exists()
    assert not data.work_files()


@pytest.mark.slow
def test_a_hung_converter_fails_the_job(serve_with_stand_in, data):
    service, job, process = start_hung_job(serve_with_stand_in, data)
    assert "took over 60 s" in service.finish(job)["error"]
    assert not process.exists()
    assert not data.work_files()
