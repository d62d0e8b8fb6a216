"""Hive with SQL-standard authorization, and Hive 3.1, each on a cluster of its own."""

import os
from contextlib import contextmanager

import pytest

from support import exporting, pbf, synthetic
from support.checkup import Checkup
from support.client import names
from support.cluster import Cluster
from support.exporting import Exports
from support.hdfs import HdfsFolder
from support.hive import HiveDatabase

pytestmark = pytest.mark.slow


@contextmanager
def own_cluster(folder, option):
    """Gives the flags that name its servers, and the cluster."""
    cluster = Cluster(folder, os.getpid(), option)
    try:
        yield ["--webhdfs", cluster.webhdfs, "--hive", cluster.hive], cluster
    finally:
        cluster.stop()


def test_a_user_who_is_no_admin_imports_queries_rolls_back_and_exports(serve, waypost, tmp_path):
    with own_cluster(tmp_path, "--authorized") as (flags, cluster):
        hive = HiveDatabase(cluster.hive, "waypost")
        with pytest.raises(Exception, match="ADMIN"):
            hive.load_macros()
        assert Checkup(waypost, *flags).failed == set()
        service = serve(*flags)
        service.load(exporting.TYPED_TABLE)
        service.load(pbf.extract(synthetic.street(5)))
        assert names(service.near(47, 9, engine="hive", limit=1)) == ["Cafe 0"]
        service.roll_back().json()
        assert service.count(engine="hive") == hive.value("SELECT count(*) FROM sample") == 6

        exports, dates = Exports(service, "hive"), {"opened": "date"}
        exports.done(format="orc", codec="zstd", columns=dates)
        assert hive.value("SELECT CAST(opened AS STRING) FROM places WHERE id = 3") == "1500-03-01"
        exports.done(format="avro", codec="deflate", columns=dates, where="lat < 3", replace=True)
        assert hive.value("SELECT count(*) FROM places") == 2
        for needs in [{"codec": "snappy"}, {"columns": dates}]:
            assert "confwhitelist.append" in exports.failure(format="avro", replace=True, **needs)
        assert hive.value("SELECT count(*) FROM places") == 2
        service.stop()


@pytest.mark.exhaustive
def test_hive_3_names_the_codec_and_works_with_another(serve, waypost, tmp_path):
    content = pbf.extract(synthetic.street(5))
    with own_cluster(tmp_path, "--hive3") as (flags, cluster):
        assert "--parquet-codec" in Checkup(waypost, *flags).failure("hive", "read")
        service = serve(*flags)
        assert "--parquet-codec" in service.finish(service.submit(content))["error"]
        assert "CURRENT" not in str(HdfsFolder(cluster.webhdfs).files())
        service.stop()
        for codec in ("snappy", "gzip"):
            assert Checkup(waypost, *flags, "--parquet-codec", codec).failed == set()
            service = serve(*flags, "--parquet-codec", codec)
            service.load(content)
            assert names(service.near(47, 9, engine="hive", limit=2, tag="amenity=cafe")) == [
                "Cafe 0",
                "Cafe 1",
            ]
            assert service.count(engine="hive") == 5
            service.stop()
