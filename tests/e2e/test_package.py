"""The Debian package holds a program that needs nothing from the clone."""

import subprocess

import pytest

from support import pbf, synthetic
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
