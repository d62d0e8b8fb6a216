"""The peak of anonymous memory in an import, against what --memory allows."""

import os
import random
import re
import shutil
import tempfile
import time
from pathlib import Path

from measuring import WAYPOST, report_ceiling

SETTINGS_MIB = (128, 256)
SAMPLE_EVERY_S = 0.005
TABLE_SIZE = 400_000_000


def anonymous_mib(pid):
    # The line is gone once the process has ended.
    found = re.search(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def measure_import(source, data, memory_mib, *flags):
    """Returns the seconds, and the peak of anonymous memory in MiB."""
    with source.open("rb", buffering=0) as file:
        while file.read(1 << 24):
            pass
    os.sync()
    flags = ["--data", data, "--dataset", "sample", "--memory", f"{memory_mib}M", *flags]
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        with WAYPOST.spawn("import", source, *flags, stdout=log, stderr=log) as process:
            while process.poll() is None:
                peak = max(peak, anonymous_mib(process.pid))
                time.sleep(SAMPLE_EVERY_S)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(f"the import of {source.name} failed:\n{log.read()}")
    return seconds, peak


def write_table(path, rng, headers, cells):
    with path.open("w") as file:
        size, number = file.write(",".join(["lat", "lon", *headers]) + "\n"), 0
        while size < TABLE_SIZE:
            number += 1
            position = f"{rng.uniform(36, 66):.6f},{rng.uniform(-10, 30):.6f}"
            size += file.write(",".join([position, *cells(number)]) + "\n")
    return path


def sources(setting):
    """No two cells of the tables are alike, so nothing is saved by a dictionary."""
    rng, path = random.Random(setting.seed), setting.scratch / "table.csv"

    def text(size):
        return rng.randbytes(size // 2).hex()

    yield "the extract", setting.pbf
    yield "short rows", write_table(path, rng, ["name", "a"], lambda n: [f"Place {n}", text(32)])
    columns = [f"c{number}" for number in range(300)]
    yield "300 columns", write_table(path, rng, columns, lambda _: [text(8) for _ in columns])
    for size in (4_000, 500_000):
        table = write_table(path, rng, ["name"], lambda _, size=size: [text(size)])
        yield f"names of {size:,} bytes", table


def run(setting):
    data, met = setting.scratch / "data", []
    for label, source in sources(setting):
        for allowed in SETTINGS_MIB:
            shutil.rmtree(data, ignore_errors=True)
            # More threads than cores must not take more than the setting either.
            _, peak = measure_import(source, data, allowed, "--threads", 16)
            met.append(report_ceiling(label, [peak], "MiB", allowed))
    return all(met)
