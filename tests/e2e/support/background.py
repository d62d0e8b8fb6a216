"""A `waypost` command that runs beside the test."""

import tempfile
from pathlib import Path

from support.program import assert_no_sanitizer_report
from support.waiting import PATIENCE_S, eventually


class Background:
    """Leaving a `with` kills it, if it still runs."""

    def __init__(self, program, *arguments, env=None, **options):
        self._logs = tempfile.TemporaryDirectory(prefix="waypost-logs-")
        self._stdout = Path(self._logs.name, "stdout")
        self._stderr = Path(self._logs.name, "stderr")
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._process = program.spawn(
                *arguments, env=env, stdout=stdout, stderr=stderr, **options
            )
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._logs:
            # Pytest shows this only for a test that failed.
            print(f"{self._process.args}:\n{self.log()}")
            self.kill()

    def output(self):
        return self._stdout.read_text(errors="replace")

    def log(self):
        return self._stderr.read_text(errors="replace")

    def is_running(self):
        return self._process.poll() is None

    def await_output(self, text, patience_s=PATIENCE_S):
        eventually(lambda: text in self.output() or not self.is_running(), text, patience_s)
        assert text in self.output(), f"it ended early:\n{self.log()}"

    def wait(self):
        return self._process.wait(PATIENCE_S)

    def finish(self, status=0):
        """Waits for it to end with that status, and returns its output."""
        assert self.wait() == status, f"it ended with {self._process.returncode}:\n{self.log()}"
        return self.output()

    def stop(self):
        self._process.terminate()
        self.finish()

    def kill(self):
        self._process.kill()
        self._process.wait()
        assert_no_sanitizer_report(self.log())
