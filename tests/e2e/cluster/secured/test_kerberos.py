"""The whole job on HDFS and Hive that want Kerberos and TLS."""

import json
from urllib.parse import urlsplit

from support import hbase, oracle, pbf, synthetic
from support.checkup import Checkup
from support.client import names
from support.comparison import assert_answers_like_a_scan
from support.engines import Engine
from support.exporting import Exports
from support.program import Program


def test_a_job_ends_done_and_hive_answers_like_a_scan(
    serve, kerberos, redis, sample, rng, hdfs, hive, published
):
    service = serve(*kerberos, "--redis", redis.url, *sample.flags)
    job = service.load(sample.path.read_bytes())

    assert (hdfs.current(), hdfs.owner("sample/CURRENT")) == (job["version"], "alice")
    assert published().places() == sample.places
    rows = hive.run("SELECT kind, id, lat, lon, tags FROM sample")
    places = (oracle.Place(*row[:4], json.loads(row[4])) for row in rows)
    assert sorted(places, key=oracle.by_identity) == sample.places

    engine = Engine(service, "hive")
    queries = [
        synthetic.random_query(rng, region, filtered)
        for region in synthetic.REGIONS
        for filtered in (False, True)
    ]
    matches = [assert_answers_like_a_scan(engine, sample.places, **query) for query in queries]
    assert any(matches), "no query found anything, so nothing was compared"


def test_a_keytab_and_beelines_url_are_enough(serve, cluster, trust, hdfs, hive, pytestconfig):
    url = f"jdbc:hive2://{urlsplit(hive.url).netloc}/{hive.name};transportMode=http"
    url += ";httpPath=cliservice;ssl=true;principal=hive/_HOST@WAYPOST.TEST"
    flags = ["--webhdfs", hdfs.url, "--hive", url, "--kerberos", *trust]
    no_cache = Program("env", "--unset=KRB5CCNAME", pytestconfig.getoption("waypost"))
    service = serve(*flags, program=no_cache, env=cluster.keytab_only("alice"))
    service.load(pbf.extract(synthetic.street(2)))

    assert names(Engine(service, "hive").near(47, 9)) == ["Cafe 0", "Cafe 1"]
    assert "sample" in hive.tables()


def test_check_passes_every_step_and_leaves_nothing(waypost, kerberos, redis, hdfs):
    checkup = Checkup(waypost, *kerberos, "--redis", redis.url)
    assert (checkup.failed, checkup.warnings()) == (set(), []), checkup.text
    assert checkup.passed("webhdfs") >= {"connect", "TLS", "log in", "write", "read"}
    assert checkup.passed("hive") >= {"connect", "TLS", "log in", "query", "write", "read"}
    assert hdfs.files() == []


def test_one_keytab_reaches_hdfs_hive_and_hbase(serve, kerberos, cluster, tmp_path):
    with hbase.private_server(tmp_path, cluster.folder / "servers.keytab") as url:
        assert cluster.curl(url)[0] == 401
        service = serve(*kerberos, "--hbase", url, env=cluster.keytab_only("alice"))
        service.load(pbf.extract(synthetic.street(3)))
        assert service.count(engine="hive") == 3
        Exports(service, "hbase").done()
        Exports(service, "hbase").done(replace=True, q="Cafe 1")
        options = ["--negotiate", "--user", ":", "--header", "Accept: application/json"]
        rows = [cluster.curl(f"{url}/places/n{i}", *options) for i in (1, 2, 3)]
        assert [status for status, _ in rows] == [404, 200, 404]
