"""Runs a command under a unit's SystemCallFilter, and kills it at any other call.

python confined.py UNIT COMMAND...
"""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

KILL_PROCESS, ALLOW = 0x80000000, 0x7FFF0000


def expand(name):
    if not name.startswith("@"):
        return {name}
    listing = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
    members = re.findall(r"(?m)^ +([@\w-]+)$", listing)
    return set().union(*map(expand, members))


def confine(unit):
    listed = " ".join(re.findall(r"(?m)^SystemCallFilter=(.*)", Path(unit).read_text())).split()
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ctypes.c_uint32(KILL_PROCESS)))
    for name in set().union(*map(expand, listed)):
        # A call that this processor lacks has a negative number.
        if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) >= 0:
            assert seccomp.seccomp_rule_add(rules, ctypes.c_uint32(ALLOW), number, 0) == 0
    assert seccomp.seccomp_load(rules) == 0


if __name__ == "__main__":
    confine(sys.argv[1])
    os.execv(sys.argv[2], sys.argv[2:])
