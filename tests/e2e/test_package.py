"""The Debian package holds a program that needs nothing from the clone."""

import subprocess
import sys

import pytest

from support import confined, pbf, synthetic
from support.paths import RELEASE_BINARY
from support.program import Program


@pytest.mark.slow
def test_the_package_declares_its_libraries_and_serves(tmp_path, serve):
    subprocess.run(["cpack", "-B", tmp_path], cwd=RELEASE_BINARY.parent, check=True)
    (package,) = tmp_path.glob("waypost_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert "libmicrohttpd" in depends
    root = tmp_path / "root"
    subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    assert (root / "usr/share/man/man1/waypost.1").is_file()
    assert (root / "usr/lib/systemd/system/waypost.service").is_file()

    service = serve(program=Program(root / "usr/bin/waypost"))
    service.load(pbf.extract(synthetic.street(3)))
    assert len(service.near(47, 9)["features"]) == 3
    assert b"Leaflet" in service.get("/web/leaflet.min.js").body


def test_the_installed_program_reads_each_format_with_only_its_units_calls(tmp_path, serve):
    root = tmp_path / "root"
    subprocess.run(["cmake", "--install", RELEASE_BINARY.parent, "--prefix", root], check=True)
    unit = root / "lib/systemd/system/waypost.service"
    service = serve(program=Program(sys.executable, confined.__file__, unit, root / "bin/waypost"))

    (tmp_path / "a.csv").write_text("name,lat,lon\nA,60,25\n")
    as_points = [
        "-oo",
        "X_POSSIBLE_NAMES=lon",
        "-oo",
        "Y_POSSIBLE_NAMES=lat",
        "-a_srs",
        "EPSG:4326",
    ]
    converted = [
        f"a.{end}"
        for end in ("gpkg", "shp.zip", "fgb", "kml", "kmz", "gpx", "xlsx", "ods", "geojson")
    ]
    for name in converted:
        only_name = [] if name.endswith(("xlsx", "ods")) else ["-select", "name"]
        subprocess.run(["ogr2ogr", name, "a.csv", *as_points, *only_name], cwd=tmp_path, check=True)
    (tmp_path / "a.pbf").write_bytes(pbf.extract(synthetic.street(1)))
    subprocess.run(["osmium", "cat", "a.pbf", "-o", "a.osm.bz2"], cwd=tmp_path, check=True)
    for name in [*converted, "a.csv", "a.pbf", "a.osm.bz2"]:
        assert service.load((tmp_path / name).read_bytes())["counts"]["places"] == 1, name
    assert service.get("/datasets/sample/download", f="gpkg").status == 200
    assert service.rows("SELECT count(*) FROM sample") == [[1]]
