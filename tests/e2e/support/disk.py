"""Steers tests/faults/fail_nth.c, which fails or traces a program's file operations."""

import ctypes
import functools
import mmap
import re
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path

from support.paths import REPOSITORY
from support.program import STRICT_CHECKS

# FULL fails whatever needs room from then on, and BROKEN everything. KILL lets the operation end.
# HANG holds one operation up until the disk is healed.
ONCE, FULL, BROKEN, KILL, HANG = range(5)
# The system's words, and SQLite's.
CAUSE = re.compile("No space left|Input/output error|disk is full|disk I/O error|unable to open")


class _Plan(ctypes.Structure):
    _fields_ = [
        ("at", ctypes.c_long),
        ("seen", ctypes.c_long),
        ("fault", ctypes.c_long),
        ("pattern", ctypes.c_char * 256),
    ]


@functools.cache
def _build_folder():
    folder = tempfile.TemporaryDirectory(prefix="waypost-faults-")
    source = REPOSITORY / "tests/faults/fail_nth.c"
    command = ["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "fail_nth.so", source]
    subprocess.run(command, cwd=folder.name, check=True)
    return folder


class Disk:
    """The disk under a data folder, as programs that are given `env` see it."""

    def __init__(self, data):
        plan, self._trace = data.path.with_suffix(".plan"), data.path.with_suffix(".trace")
        plan.write_bytes(bytes(ctypes.sizeof(_Plan)))
        with plan.open("r+b") as file:
            self._plan = _Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        self.forget()
        self.arm(ONCE, 0)
        self.env = {
            "LD_PRELOAD": Path(_build_folder().name, "fail_nth.so"),
            "ASAN_OPTIONS": STRICT_CHECKS["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
            "FAULTS_UNDER": data,
            "FAULTS_PLAN": plan,
            "FAULTS_TRACE": self._trace,
        }

    def arm(self, fault, at, pattern="*"):
        """Strikes the `at`-th operation from now whose "NAME PATH" matches. 0 only counts."""
        self.heal()
        self._plan.fault, self._plan.pattern, self._plan.seen = fault, pattern.encode(), 0
        self._plan.at = at

    def heal(self):
        """Returns how many operations were counted."""
        self._plan.at = 0
        return self._plan.seen

    def forget(self):
        self._trace.write_text("")

    def trace(self):
        """Each operation as (name, path, former path)."""
        return [tuple(line.split("\t")) for line in self._trace.read_text().split("\n")[:-1]]

    def struck(self):
        """The operation that was struck since forget(), or None."""
        return next((text for name, text, _ in self.trace() if name == "struck"), None)


def disk_lane(new_disk, take):
    """A lane for a sweep, in which `take(data, disk, step)` has a disk to itself."""
    return lambda: nullcontext(functools.partial(take, *new_disk()))
