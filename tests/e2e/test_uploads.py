"""Each way of handing over a file."""

import itertools
import json
import zlib
from contextlib import closing

import pytest

from support import pbf, synthetic
from support.curl import curl
from support.waiting import eventually

# Over 1 MiB, where curl starts to ask "Expect: 100-continue", and full of near-boundaries.
PADDING = pbf.compressed("Padding", b"\r\n--------------------------" * 50_000, "raw")
CONTENT = pbf.extract(synthetic.street(50)) + PADDING
JSON_JOB = json.dumps({"path": "Some-Town.osm.pbf", "dataset": "town", "objects": "nodes"})
CHUNKED = "Transfer-Encoding: chunked"

# The arguments for curl, the request's target, and the dataset that must result.
WAYS = {
    "data_binary": (["--data-binary", "@FILE"], "/jobs?dataset=town&objects=nodes", "town"),
    "put": (["-T", "FILE"], "/jobs?dataset=town&objects=nodes", "town"),
    "put_chunked": (["-T", "FILE", "-H", CHUNKED], "/jobs?dataset=town&objects=nodes", "town"),
    "put_by_name": (["-T", "FILE"], "/jobs/", "some_town"),
    "form": (["-F", "file=@FILE"], "/jobs?dataset=town&objects=nodes", "town"),
    "form_by_name": (["-F", "file=@FILE"], "/jobs?objects=nodes", "some_town"),
    "json_path": (["--json", JSON_JOB], "/jobs", "town"),
    "plain_d_path": (["-d", JSON_JOB], "/jobs", "town"),
    "absolute_path": (["--json", '{"path": "FILE", "objects": "nodes"}'], "/jobs", "some_town"),
}


@pytest.mark.parametrize("way", WAYS)
def test_curl_delivers_the_very_bytes(way, serve, data, write_file):
    arguments, target, dataset = WAYS[way]
    path = write_file(CONTENT, "extracts/Some-Town.osm.pbf")
    service = serve("--import-root", path.parent)

    status, job = curl(*(a.replace("FILE", str(path)) for a in arguments), service.origin + target)
    assert status == 202, job
    assert service.finish(job)["state"] == "done"
    assert service.count(dataset=dataset) == 50
    source = data.manifest(dataset)["source"]
    assert (source["size"], source["crc32"]) == (len(CONTENT), zlib.crc32(CONTENT))
    assert path.read_bytes() == CONTENT


def test_a_nameless_upload_becomes_places_but_never_replaces_it(service):
    job = service.request("POST", "/jobs", CONTENT, objects="nodes").json(202)
    assert service.finish(job)["dataset"] == "places"

    assert "dataset" in service.request("POST", "/jobs", pbf.header(), objects="nodes").problem(409)
    assert service.count(dataset="places") == 50


@pytest.mark.parametrize(
    "body", ['{"path": ', "{}", '{"path": 7}', '{"path": "a.pbf", "colour": "red"}']
)
def test_a_malformed_json_job_is_refused(body, serve, write_file):
    service = serve("--import-root", write_file(pbf.header(), "extracts/a.pbf").parent)
    assert service.request("POST", "/jobs", body, {"Content-Type": "application/json"}).problem(400)
    assert service.jobs() == []


def test_an_upload_is_not_held_in_memory(service):
    megabytes = 192
    peak_before = service.peak_memory_bytes()
    job = service.submit(itertools.repeat(b"\xff" * (1 << 20), megabytes))
    assert service.finish(job)["state"] == "failed"
    assert service.peak_memory_bytes() - peak_before < (megabytes << 20) / 2


def test_an_abandoned_upload_leaves_nothing(service, data):
    with closing(service.connect()) as connection:
        headers = {"Content-Length": str(len(CONTENT) + 1)}
        connection.request("POST", "/jobs?dataset=town&objects=nodes", CONTENT, headers)
        eventually(data.work_files, "the upload reaches the disk")
    eventually(lambda: not data.work_files(), "the partial upload is removed")
    assert service.datasets() == {}


def test_one_upload_serves_previews_and_an_import(service, data):
    upload = service.request("PUT", "/uploads/shops.csv", b"Firm;Up;Across\nA;1;2\n").json(201)[
        "id"
    ]
    refused = service.run_job(upload=upload, dry_run=True)
    assert refused["state"] == "failed"
    assert [column["name"] for column in refused["preview"]["columns"]] == ["firm", "up", "across"]
    job = service.run_job(upload=upload, lat="up", lon="across", key="firm")
    assert (job["dataset"], job["counts"]["places"]) == ("shops", 1)
    again = service.run_job(upload=upload, mode="add", dry_run=True)
    assert again["preview"]["changes"] == {"added": 0, "changed": 0, "removed": 0}
    assert service.delete(f"/uploads/{upload}").status == 204
    assert data.work_files() == []
    assert "send the file again" in service.request(
        "POST", "/jobs", f'{{"upload": "{upload}"}}'
    ).problem(404)


def test_only_the_latest_uploads_are_kept_and_none_past_the_end(serve, data):
    with serve() as service:
        ids = [service.request("PUT", "/uploads/a.csv", b"x").json(201)["id"] for _ in range(17)]
        assert [service.delete(f"/uploads/{each}").status for each in ids[:2]] == [404, 204]
        assert len(data.work_files()) == 15
    assert data.work_files() == []
