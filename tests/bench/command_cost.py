"""Each command on each store, beside the same in a folder."""

import os
import shutil
import time
from contextlib import ExitStack

from cluster_servers import cluster_servers
from measuring import WAYPOST
from support.s3 import Bucket, S3Server
from support.service import serve_folder


def measure_store(setting, label, store, env, redis=None):
    data = setting.scratch / label

    def command(*words):
        result = WAYPOST.run(*words, "--data", data, *store, env=env)
        if result.returncode != 0:
            raise SystemExit(f"{words[0]} failed:\n{result.stdout}{result.stderr}")

    def first_answer():
        with serve_folder(WAYPOST, data, *store, env=env) as service:
            service.near(0, 0)

    def without_index():
        shutil.rmtree(data / "index")
        first_answer()

    importing = ("import", setting.pbf, "--dataset", "sample")
    steps = {
        "import": lambda: command(*importing),
        "import again": lambda: command(*importing),
        "import --if-changed": lambda: command(*importing, "--if-changed"),
        "import --dry-run": lambda: command(*importing, "--dry-run"),
        "serve, to the first answer": first_answer,
        "the same with no index": without_index,
        "check": lambda: command("check"),
        "rollback": lambda: command("rollback", "sample"),
    }
    if redis:
        steps["import through Redis"] = lambda: command(*importing, "--redis", redis)
    for name, step in steps.items():
        os.sync()
        start = time.perf_counter()
        step()
        print(f"  {label:<8}{name:<30}{time.perf_counter() - start:8.2f} s", flush=True)


def run(setting):
    measure_store(setting, "folder", [], {})
    with ExitStack() as servers:
        (objects := setting.scratch / "objects").mkdir()
        bucket = Bucket(servers.enter_context(S3Server("minio", objects)))
        measure_store(setting, "S3", ["--s3", bucket.url], bucket.env())
    with cluster_servers(setting) as (redis, hdfs, _):
        measure_store(setting, "HDFS", ["--webhdfs", hdfs.url], {}, redis)
    return True
