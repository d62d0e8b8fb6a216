"""The store in S3, when all goes well and when the server objects."""

import io
import json
import re
import time

import pyarrow.parquet
import pytest

from support import editions, pbf, regions, s3, synthetic
from support.background import Background
from support.changing import TABLE, Ledger
from support.client import names
from support.histories import Object, diff
from support.lake_files import overture, overture_place
from support.redis_server import RedisServer
from support.waiting import eventually

A, B, C = (editions.Edition(number, 8) for number in range(3))


@pytest.fixture
def run(waypost, bucket, gateway, data):
    def run_command(*arguments, **env):
        flags = ["--s3", bucket.url, "--data", data]
        return waypost.run(*arguments, *flags, env=bucket.env(gateway) | env)

    return run_command


@pytest.fixture
def load(run, write_file):
    return lambda edition, *flags, **env: run(
        "import", write_file(edition.content()), *flags, **env
    )


def stored_names(bucket):
    parts = bucket.sizes(f"sample/{bucket.current()}/data/")
    files = (pyarrow.parquet.ParquetFile(io.BytesIO(bucket.read(path))) for path in parts)
    return [row["name"] for file in files for row in file.read().to_pylist()]


def test_two_services_share_versions_changes_and_regions(serve_s3, bucket):
    one, other = serve_s3("--keep-versions", 1, "--deadline", 3), serve_s3()
    for edition in (A, B, C):
        one.load(edition.content())
    assert editions.which(stored_names(bucket), C)
    eventually(lambda: other.datasets() and names(other.near(47, 9))[0][:2] == "E2", "it follows")
    other.roll_back().json()
    assert editions.served(other, B)
    eventually(lambda: len([p for p in bucket.sizes() if "manifest" in p]) == 2, "it tidies")

    one.load(TABLE, "shops", key="code")
    assert "." in one.put_item("new", 1, 1, "shops", name="New").json(201)["version"]
    eventually(lambda: other.item("new", "shops").status == 200, "the edit shows")
    other.checkpoint("shops")
    one.put_regions(regions.zipped_shapefile([("All", regions.box(0, 0, 2, 2))])).json()
    assert other.groups("regions:zones", dataset="shops") == (2, [("All", 2)])
    for name in ("sample", "shops"):
        eventually(lambda n=name: one.delete(f"/datasets/{n}").status == 204, "it is removed")
    eventually(lambda: not other.datasets(), "both are gone")
    eventually(lambda: not bucket.sizes("sample") | bucket.sizes("shops"), "their files are too")


def test_diffs_read_the_kept_extract_by_ranges_and_a_feed_runs(serve_s3, write_file, tmp_path):
    write_file(diff([Object("n", 1, 9, {"name": "Fed", "shop": "pet"}, (1, 1))]), "in/1.osc.gz")
    service = serve_s3("--import-root", tmp_path)
    service.load(pbf.extract(synthetic.street(5)), updatable="true", bbox="-180,-90,180,90")
    service.put_feed(folder="in", mode="add").json()
    eventually(lambda: names(service.near(1, 1))[0] == "Fed", "the feed applies the diff")
    service.checkpoint()
    assert names(serve_s3().near(1, 1))[0] == "Fed"


def test_edits_on_two_services_are_each_applied_once(serve_s3):
    one, ledger = serve_s3(), Ledger()
    one.load(TABLE, key="code")
    other = serve_s3()
    with ledger.editing(other, pause_s=0.05):
        assert [ledger.edit(one), ledger.job(one)] == [None, None]
        one.checkpoint()
    ledger.check(serve_s3())


def test_check_and_drain_work_on_a_bucket(run, waypost, bucket, write_file, data, tmp_path):
    with RedisServer(tmp_path) as redis:
        flags = ["--redis", redis.url, "--data", data]
        with Background(waypost, "drain", *flags, "--s3", bucket.url, env=bucket.env()) as drain:
            drain.await_output("Waiting for jobs")
            assert waypost.run("pump", write_file(A.content()), *flags).returncode == 0
            drain.stop()
    assert editions.which(stored_names(bucket), A)
    checked = run("check")
    assert (checked.returncode, "ok      s3  commit" in checked.stdout) == (0, True), checked.stdout
    assert not bucket.sizes("_check") | bucket.sizes("_leases")
    bucket.write(next(iter(bucket.sizes(f"sample/{bucket.current()}/data/"))), b"spoilt")
    assert run("check").returncode == 1


def test_wrong_settings_are_named(run, load, waypost, bucket, data):
    for flags, words in [
        (["--s3", "https://bucket"], "s3://BUCKET"),
        (["--s3", "s3://bucket/../other"], "s3://BUCKET"),
        (["--s3", bucket.url, "--webhdfs", "http://127.0.0.1:1/x"], "two stores"),
        (["--data", bucket.url], "--s3"),
    ]:
        result = waypost.run("check", "--data", data, *flags, env=bucket.env())
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr
    absent = waypost.run("check", "--data", data, "--s3", "s3://absent", env=bucket.env())
    assert "NoSuchBucket" in absent.stdout
    assert "AWS_SECRET_ACCESS_KEY" in load(A, AWS_SECRET_ACCESS_KEY="").stderr
    if bucket.server.kind == "minio":
        wrong = run("check", AWS_SECRET_ACCESS_KEY="not-the-secret")
        assert "SignatureDoesNotMatch" in wrong.stdout
        assert "not-the-secret" not in wrong.stdout + wrong.stderr


def test_a_server_that_ignores_conditions_is_refused(load, run, gateway, bucket):
    def ignore(request):
        if "If-Match" in request.headers:
            return 200, {"ETag": '"any"'}, b""
        return None

    gateway.answer = ignore
    assert "ignores If-Match" in load(A).stderr
    assert "ignores If-Match" in run("check").stdout
    assert not bucket.sizes("sample")


def test_throttling_and_late_errors_are_waited_out(load, gateway, bucket, rng):
    def throttle(request):
        if request.command == "POST" and "uploadId" in request.path and rng.random() < 0.4:
            return s3.error(200, "InternalError")
        return s3.error(503, "SlowDown") if rng.random() < 0.15 else None

    gateway.answer = throttle
    result = load(A)
    assert result.returncode == 0, result.stderr
    assert editions.which(stored_names(bucket), A)


@pytest.mark.parametrize("status", [301, 400])
def test_the_buckets_own_region_is_followed(load, gateway, status):
    refused = []

    def insist(request):
        if "/us-east-1/s3/" in request.headers["Authorization"]:
            return None
        refused.append(request.path)
        if status == 301:
            return 301, {"x-amz-bucket-region": "us-east-1"}, b""
        return s3.error(400, "AuthorizationHeaderMalformed", Region="us-east-1")

    gateway.answer = insist
    assert load(A, AWS_REGION="eu-north-1").returncode == 0
    assert len(refused) == 1


def test_a_key_that_expires_is_read_again_from_its_file(load, gateway, write_file):
    def write_key(token):
        lines = [f"aws_access_key_id = {s3.KEY}", f"aws_secret_access_key={s3.SECRET}", token]
        text = "; a note\n[default]\naws_access_key_id = other\n[lake]\r\n" + "\r\n".join(lines)
        return write_file(text.encode(), "credentials")

    def expire(request):
        if request.headers["x-amz-security-token"] != "old":
            return None
        write_key("")
        return s3.error(400, "ExpiredToken")

    gateway.answer = expire
    assert "ExpiredToken" in load(A, AWS_SESSION_TOKEN="old").stderr
    from_file = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_PROFILE": "lake"}
    path = write_key("aws_session_token = old")
    result = load(A, AWS_SHARED_CREDENTIALS_FILE=path, **from_file)
    assert result.returncode == 0, result.stderr
    assert "old" not in path.read_text()


@pytest.mark.slow
def test_a_large_part_goes_in_pieces(run, gateway, write_file, serve_s3, rng):
    rows = (f"Shop {i},1,{i / 1000},{rng.randbytes(40_000).hex()}\n" for i in range(900))
    # Text that is random still takes half its size.
    path = write_file(("name,lat,lon,notes\n" + "".join(rows)).encode(), "sample.csv")
    assert run("import", path, "--parquet-codec", "snappy").returncode == 0
    assert any("part.parquet?partNumber=3" in request for request in gateway.requests)
    assert serve_s3().count() == 900


@pytest.mark.slow
def test_listings_and_removals_go_through_every_page(serve_s3, bucket, gateway):
    service = serve_s3("--deadline", 20)
    service.load(pbf.extract(synthetic.street(5)))
    for number in range(1100):
        bucket.write(f"sample/{bucket.current()}/extra/{number} &<é", b"x")
    assert service.delete("/datasets/sample").status == 204
    eventually(lambda: not bucket.sizes("sample"), "every file is removed")
    assert any("continuation-token" in request for request in gateway.requests)


def test_a_box_fetches_little_of_a_sorted_file(serve, bucket, gateway, rng, figure):
    places = [
        overture_place(rng.randbytes(16).hex(), i / 1000, rng.random(), rng.randbytes(60).hex())
        for i in range(40_000)
    ]
    content = overture(places, row_group_size=800)
    bucket.write("in/places.parquet", content)
    service = serve("--s3-import-root", f"{bucket.url}/in", env=bucket.env(gateway))
    job = service.run_job(path="places.parquet", bbox="0,20.1,1,20.499", **{"from": "s3"})
    assert job["counts"]["places"] == 400, job
    figure(f"{gateway.bytes_sent / len(content):.1%} of the file is fetched")
    assert gateway.bytes_sent < 0.05 * len(content)


def test_files_and_folders_import_from_under_the_root(serve, bucket, gateway):
    def job(path):
        return service.run_job(
            path=path, dataset="sample", force=True, reset=True, **{"from": "s3"}
        )

    for name in "AB":
        bucket.write(
            f"in/places/type={name}/0.parquet", overture([overture_place(name, 1, 1, name)])
        )
        bucket.write(f"in/texts/{name}.csv", f"name,lat,lon\n{name},1,1\n".encode())
    bucket.write("in/places/", b"")
    bucket.write("in/town.osm.pbf", A.content())
    service = serve("--s3-import-root", f"{bucket.url}/in", env=bucket.env(gateway))
    for path in ("places", f"{bucket.url}/in/texts/"):
        assert job(path)["state"] == "done"
        assert sorted(names(service.near(1, 1))) == ["A", "B"]
    assert job("town.osm.pbf")["counts"]["places"] == A.size
    assert "no data" in job("absent")["error"]
    for path in ("../sample", f"{bucket.url}/in2", "s3://other/x"):
        body = json.dumps({"from": "s3", "path": path})
        assert "--s3-import-root" in service.request("POST", "/jobs", body).problem(403)

    def replace(request):
        if re.match(r"bytes=4-", request.headers.get("Range", "")):
            bucket.write("in/places/type=A/0.parquet", str(time.time()).encode())

    gateway.answer = replace
    assert "changed during the job" in job("places")["error"]
