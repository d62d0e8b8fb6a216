"""One edit among a million rows and among a thousand, many at once, and the disk that they take."""

import os
import random
import re
import subprocess
import time
from pathlib import Path
from statistics import median

from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio, timed
from support import releases
from support.folder import DataFolder
from support.program import Program
from support.service import serve_folder

FEW, MANY, EDITS, EDITS_A_SECOND = 1000, 1_000_000, 10_000, 50
SCRIPT = Path(__file__).with_name("edit.lua")


def imported(program, folder, count, rng):
    rows = "".join(f"{i},Shop {i},{rng.random()},{rng.random()}\n" for i in range(count))
    table, data = folder.with_suffix(".csv"), DataFolder(folder)
    table.write_text(f"code,name,lat,lon\n{rows}")
    program.import_file(table, data, "--key", "code")
    return data


def edit(service, count, rng):
    service.put_item(str(rng.randrange(count)), rng.random(), rng.random(), name="Edited").json()


def one_edit(service, count, rng, repeats):
    return lambda: 1000 * median(timed(lambda: edit(service, count, rng))() for _ in range(repeats))


def edits_a_second(service, seconds):
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", SCRIPT, service.origin, "--", str(MANY)]
    output = subprocess.check_output(command, text=True)
    if "Non-2xx" in output or "Socket errors" in output:
        raise SystemExit(f"some edits failed:\n{output}")
    return float(re.search(r"Requests/sec:\s+([\d.]+)", output)[1])


def syncs_a_second(path):
    with path.open("ab", buffering=0) as file:

        def append():
            file.write(bytes(200))
            os.fdatasync(file.fileno())

        return 1 / median(timed(append)() for _ in range(500))


def megabytes(folder):
    return int(subprocess.run(["du", "-sm", folder], capture_output=True).stdout.split()[0])


def watch_disk(setting, rng):
    """The edits are spread over longer than the grace period, so the disk reaches its level."""
    data = imported(WAYPOST, setting.scratch / "disk", MANY, rng)
    at_first, sizes, versions, start = megabytes(data.path), [], [], time.monotonic()
    with serve_folder(WAYPOST, data) as service:
        for number in range(EDITS):
            time.sleep(max(0, start + number / EDITS_A_SECOND - time.monotonic()))
            edit(service, MANY, rng)
            if number % 500 == 499:
                sizes.append(megabytes(data.path))
                versions.append(len(data.versions()))
    print(f"  {EDITS:,} edits at {EDITS_A_SECOND} a second, from {at_first} MB")
    print(f"  MB after each 500: {sizes}\n  versions on disk: {versions}")
    return report_ceiling("the last against 1,500 before", [sizes[-1] / sizes[-4]], "x", 1.2)


def run(setting):
    rng, earlier_program = (
        random.Random(setting.seed),
        Program(releases.binary(releases.LAST_COMMIT), checks={}),
    )

    def start(program, name, count):
        return serve_folder(program, imported(program, setting.scratch / name, count, rng))

    with start(WAYPOST, "few", FEW) as small, start(WAYPOST, "many", MANY) as large:
        with start(earlier_program, "earlier", MANY) as earlier:
            few, many, before = alternate(
                setting.rounds,
                one_edit(small, FEW, rng, 50),
                one_edit(large, MANY, rng, 50),
                one_edit(earlier, MANY, rng, 1),
            )
        rates, syncs = alternate(
            setting.rounds,
            lambda: edits_a_second(large, setting.seconds),
            lambda: syncs_a_second(setting.scratch / "synced"),
        )
    report("one edit among a thousand", few, "ms")
    report("one edit among a million", many, "ms")
    report("the same in the last release", before, "ms", 0)
    shares = [a / b for a, b in zip(many, few, strict=True)]
    met = [report_ceiling("a million against a thousand", shares, "x", 2)]
    met.append(report_ratio("against the last release", before, many, 100))
    report("edits by sixteen clients", rates, "/s", 0)
    report("the disk's syncs", syncs, "/s", 0)
    met.append(report_ratio("against 1,000, or the syncs", rates, [min(s, 1000) for s in syncs], 1))
    return watch_disk(setting, rng) and all(met)
