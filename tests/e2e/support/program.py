"""Runs the waypost binary, and turns a sanitizer's report into a failure."""

import json
import os
import re
import subprocess

from support.waiting import PATIENCE_S

# The exit code differs from the program's own, so that a report cannot pass as an expected failure.
STRICT_CHECKS = {
    "ASAN_OPTIONS": "exitcode=99:detect_leaks=1",
    "UBSAN_OPTIONS": "exitcode=99:halt_on_error=1:print_stacktrace=1",
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
}
SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")


def assert_no_sanitizer_report(log):
    assert not SANITIZER_REPORT.search(log), f"a sanitizer objected:\n{log}"


class Program:
    def __init__(self, *command, checks=STRICT_CHECKS):
        self._command = command
        self._checks = checks

    def spawn(self, *arguments, env=None, **streams):
        """Starts the program, deaf to any WAYPOST_ variable of whoever runs the tests."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("WAYPOST_")}
        return subprocess.Popen(
            [str(word) for word in (*self._command, *arguments)],
            env=inherited | self._checks | {k: str(v) for k, v in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )

    def run(self, *arguments, env=None):
        with self.spawn(*arguments, env=env) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        assert_no_sanitizer_report(stderr)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def import_file(self, path, data, *flags, dataset="sample"):
        """Runs an import that must succeed, and returns its job."""
        arguments = ["--data", data, "--dataset", dataset, "--objects", "nodes", "--json"]
        result = self.run("import", path, *arguments, *flags)
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)
