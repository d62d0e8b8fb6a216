"""An import through Redis and HDFS, beside an embedded one and curl uploading the same parts."""

import shutil

from cluster_servers import cluster_servers
from import_speed import measure, megabytes, report_usage
from measuring import alternate, report, report_ratio
from support.folder import DataFolder
from support.paths import RELEASE_BINARY

TARGET = 1


def import_into(data, pbf, *flags):
    shutil.rmtree(data.path, ignore_errors=True)
    common = ["--data", data.path, "--dataset", "sample", "--objects", "nodes"]
    return measure(RELEASE_BINARY, "import", pbf, *common, *flags)


def upload_with_curl(data, hdfs):
    hdfs.remove()
    transfers = []
    for cell, part in data.parts().items():
        transfers += ["-T", part, hdfs.upload_url(f"{cell}.parquet")]
    return measure("curl", "-q", "-sS", "--fail", "--fail-early", "--noproxy", "*", *transfers)


def run(setting):
    embedded, cached = (DataFolder(setting.scratch / name) for name in ("embedded", "cached"))
    with cluster_servers(setting) as (redis, hdfs, _):

        def through_cluster():
            hdfs.remove()
            return import_into(cached, setting.pbf, "--redis", redis, "--webhdfs", hdfs.url)

        alone, by_curl, clustered = alternate(
            setting.rounds,
            lambda: import_into(embedded, setting.pbf),
            lambda: upload_with_curl(embedded, hdfs),
            through_cluster,
        )

    parts = embedded.parts().values()
    print(f"  {len(parts)} parts, {megabytes(parts):,.1f} MB of Parquet")
    report_usage("import through Redis and HDFS", clustered)
    report_usage("embedded import", alone)
    report("curl -T of the parts", [usage.wall_s for usage in by_curl], "s")
    budgets = [a.wall_s + b.wall_s for a, b in zip(alone, by_curl, strict=True)]
    times = [usage.wall_s for usage in clustered]
    return report_ratio("speed against embedded plus curl", budgets, times, TARGET)
