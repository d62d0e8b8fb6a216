"""The cluster that a benchmark runs on."""

import os
import secrets
from contextlib import ExitStack, contextmanager

from support.cluster import Cluster
from support.hdfs import HdfsFolder
from support.hive import HiveDatabase


@contextmanager
def cluster_servers(setting):
    """Yields Redis's URL, an HDFS folder and a Hive database, and leaves nothing in them."""
    name = f"bench_{secrets.token_hex(6)}"
    with ExitStack() as cleanup:
        cluster = Cluster(setting.scratch, os.getpid())
        cleanup.callback(cluster.stop)
        hdfs, hive = HdfsFolder(f"{cluster.webhdfs}/{name}"), HiveDatabase(cluster.hive, name)
        cleanup.callback(hdfs.remove)
        cleanup.callback(hive.drop)
        yield cluster.redis, hdfs, hive
