"""docker/compose.yaml, as far as it can be checked with no container engine."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support import extracts, pbf, synthetic
from support.client import Client, ids
from support.curl import curl
from support.paths import REPOSITORY
from support.ports import free_port
from support.program import Program
from support.waiting import eventually

COMPOSE_FILE = REPOSITORY / "docker/compose.yaml"
SERVICES = yaml.safe_load(COMPOSE_FILE.read_text())["services"]


def test_compose_accepts_the_file():
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose on PATH")
    command = ["docker-compose", "--file", COMPOSE_FILE, "config", "--services"]
    listed = subprocess.check_output(command, text=True).split()
    assert sorted(listed) == ["datanode", "hive", "namenode", "redis", "waypost"]


def test_only_waypost_is_published_and_every_service_is_checked():
    ports = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert ports == {"waypost": ["127.0.0.1:8080:8080"]}
    assert all(service["healthcheck"]["test"] for service in SERVICES.values())


@pytest.mark.slow
def test_waypost_works_as_compose_starts_it(
    redis, hdfs, hive, spawn, pytestconfig, tmp_path, write_file
):
    address = f"127.0.0.1:{free_port()}"
    swaps = {
        "0.0.0.0:8080": address,
        "127.0.0.1:8080": address,
        "redis://redis:6379": redis.url,
        "http://root@namenode:9870/waypost": hdfs.url,
        "http://root:demo@hive:10001/cliservice": hive.url,
        "/var/lib/waypost": str(tmp_path),
        "/usr/share/waypost": str(extracts.helsinki().parent),
    }

    def swap(text):
        return re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], text)

    definition = SERVICES["waypost"]
    binaries = Path(pytestconfig.getoption("waypost")).resolve().parent
    environment = {name: swap(value) for name, value in definition["environment"].items()}
    environment["PATH"] = f"{COMPOSE_FILE.parent}:{binaries}:{os.environ['PATH']}"
    environment["WAYPOST_HIVE_DATABASE"] = hive.name
    container = spawn(program=Program(*map(swap, definition["command"])), env=environment)
    container.await_output("Waypost is at")

    form, *health_check = map(swap, definition["healthcheck"]["test"])
    assert form == "CMD"
    direct = os.environ | {"no_proxy": "*"}
    eventually(lambda: subprocess.run(health_check, env=direct).returncode == 0, "it is healthy")
    client = Client(f"http://{address}")
    florists = client.near(60.1699, 24.9384, tag="shop=florist")
    assert (florists["engine"], ids(florists)[0]) == ("hive", "n6049453042")

    street = write_file(pbf.extract(synthetic.street(3)), "street.osm.pbf")
    assert client.request("POST", "/jobs", dataset="street").problem(401)
    printed = re.search(r"curl (-H '.*EXTRACT.*)", container.output())[1]
    status, job = curl(*shlex.split(printed.replace("EXTRACT.osm.pbf", str(street))))
    assert status == 202
    owner = client.with_headers(Authorization=f"Bearer {(tmp_path / 'token').read_text()}")
    assert owner.finish(job)["state"] == "done"
    container.stop()
