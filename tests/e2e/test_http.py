"""The shape of replies, and the routes for operators."""

import gzip
import re
from contextlib import closing

import openapi_spec_validator
import pytest
import yaml

from support import pbf, synthetic
from support.paths import REPOSITORY

PROMETHEUS_SAMPLE = re.compile(r"([a-zA-Z_:][\w:]*(?:\{.*\})?) (\S+)")


def test_an_answer_is_geojson_that_names_its_source(service):
    version = service.load(pbf.extract(synthetic.street(1)))["version"]
    source = {"dataset": "sample", "version": version, "engine": "local"}
    tags = {"amenity": "cafe", "name": "Cafe 0"}

    reply = service.get("/near", lat=47.001, lon=9)
    assert reply.headers.get_content_type() == "application/geo+json"
    assert reply.json() == source | {
        "type": "FeatureCollection",
        "attribution": "© OpenStreetMap contributors",
        "links": [],
        "features": [
            {
                "type": "Feature",
                "id": "n1",
                "geometry": {"type": "Point", "coordinates": [9, 47]},
                "properties": {
                    "name": "Cafe 0",
                    "category": "amenity/cafe",
                    "distance_m": 111.195,
                    "tags": tags,
                },
            }
        ],
    }
    assert service.get("/count").json() == source | {"count": 1}


@pytest.mark.parametrize(
    ("accepted", "encoding"),
    [("gzip", "gzip"), ("br, gzip;q=0.5", "gzip"), ("gzip;q=0", None), ("identity", None)],
)
def test_a_large_reply_is_gzipped_only_on_request(accepted, encoding, service):
    service.load(pbf.extract(synthetic.street(500)))
    target = "/near?lat=47&lon=9&limit=1000"
    reply = service.get(target, headers={"Accept-Encoding": accepted})

    assert reply.headers["Content-Encoding"] == encoding
    assert "Accept-Encoding" in ",".join(reply.headers.get_all("Vary", []))
    assert (gzip.decompress(reply.body) if encoding else reply.body) == service.get(target).body


def test_wrong_routes_and_methods_are_problems(service):
    assert service.get("/nowhere").problem(404)
    reply = service.delete("/near")
    assert reply.problem(405)
    assert "GET" in reply.headers["Allow"]


def test_a_connection_is_kept_alive(service):
    service.load(pbf.extract(synthetic.street(1)))
    with closing(service.connect()) as connection:
        for target in ("/healthz", "/near?lat=0&lon=0", "/count", "/datasets"):
            connection.request("GET", target)
            response = connection.getresponse()
            response.read()
            assert (response.status, response.will_close) == (200, False)


def test_a_service_without_datasets_is_healthy_and_ready(service):
    assert [service.get(path).status for path in ("/healthz", "/readyz")] == [200, 200]


def test_metrics_are_prometheus_text_and_count_requests(service):
    def samples():
        reply = service.get("/metrics")
        assert reply.headers.get_content_type() == "text/plain"
        lines = [line for line in reply.body.decode().splitlines() if line and line[0] != "#"]
        matches = [PROMETHEUS_SAMPLE.fullmatch(line) for line in lines]
        assert all(matches), lines
        return {match[1]: float(match[2]) for match in matches}

    service.load(pbf.extract(synthetic.street(1)))
    before = samples()
    for _ in range(25):
        service.near(0, 0)
    growth = [v - before.get(name, 0) for name, v in samples().items() if "request" in name]
    assert max(growth) >= 25


def test_the_served_description_is_valid_and_covers_the_routes(service):
    served = service.get("/openapi.yaml").body
    assert served == (REPOSITORY / "api/openapi.yaml").read_bytes()
    description = yaml.safe_load(served)
    openapi_spec_validator.validate(description)
    assert set(description["paths"]) >= {
        *("/jobs", "/jobs/{id}", "/datasets", "/datasets/{name}"),
        *("/near", "/count", "/healthz", "/readyz", "/metrics"),
    }
