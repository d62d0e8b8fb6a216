"""Puts a service under load with wrk: one thread, sixteen kept-alive connections."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from measuring import alternate, report, report_ratio

ROTATE_SCRIPT = Path(__file__).with_name("rotate.lua")
MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1000}


@dataclass(frozen=True)
class Load:
    rate: float
    p99_ms: float


def targets(file, paths):
    file.write_text("\n".join(paths))
    return file


def load(origin, seconds, targets_file):
    """Asks in turn for each of the paths that the file lists."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--latency"]
    command += ["-s", ROTATE_SCRIPT, origin, "--", targets_file]
    output = subprocess.check_output(command, text=True)
    # Errors are cheap to send, and would inflate the rate.
    if "Non-2xx" in output or "Socket errors" in output:
        raise SystemExit(f"some requests failed:\n{output}")
    latency, unit = re.search(r"99%\s+([\d.]+)(us|ms|s)", output).groups()
    rate = re.search(r"Requests/sec:\s+([\d.]+)", output)[1]
    return Load(float(rate), float(latency) * MILLISECONDS[unit])


def compare(setting, label, first, second, least):
    """Each of the two is a name, a service and its paths. The second must keep some of the rate."""

    def contender(name, service, paths):
        file = targets(setting.scratch / f"{name}.txt", paths)
        return lambda: load(service.origin, setting.seconds, file).rate

    rates = alternate(setting.rounds, contender(*first), contender(*second))
    print(f"\n  {label}")
    report(first[0], rates[0], "/s", 0)
    report(second[0], rates[1], "/s", 0)
    return report_ratio("the second, against the first", rates[1], rates[0], least)
