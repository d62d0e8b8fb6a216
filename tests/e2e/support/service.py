"""A running `waypost serve`."""

import re
import tempfile
from pathlib import Path

from support.client import Client
from support.program import assert_no_sanitizer_report
from support.waiting import PATIENCE_S, eventually

ANNOUNCEMENT = re.compile(r"Waypost is at (http://127\.0\.0\.1:\d+)/\n")


class Service(Client):
    """Starts `program ARGUMENTS`, and returns once it is ready. Leaving a `with` stops it."""

    def __init__(self, program, *arguments, env=None, start_within_s=PATIENCE_S, await_ready=True):
        self._logs = tempfile.TemporaryDirectory(prefix="waypost-logs-")
        self._stdout = Path(self._logs.name, "stdout")
        self._stderr = Path(self._logs.name, "stderr")
        self._stopped = False
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._process = program.spawn(*arguments, env=env, stdout=stdout, stderr=stderr)
        try:
            origin = eventually(self._announced_origin, "it prints its URL", start_within_s)
            super().__init__(origin)
            if await_ready:
                eventually(lambda: self.get("/readyz").status == 200, "the service is ready")
        except BaseException:
            self.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self._logs.cleanup()

    def _announced_origin(self):
        assert self._process.poll() is None, f"the service ended:\n{self.log()}"
        match = ANNOUNCEMENT.search(self.output())
        return match and match[1]

    def output(self):
        return self._stdout.read_text(errors="replace")

    def log(self):
        return self._stderr.read_text(errors="replace")

    def peak_memory_bytes(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) * 1024

    def stop(self):
        """Sends SIGTERM, and asserts a clean end. Does nothing a second time."""
        if self._stopped:
            return
        self._process.terminate()
        try:
            code = self._process.wait(PATIENCE_S)
        finally:
            self.kill()
        assert code == 0, f"the service ended with {code}:\n{self.log()}"

    def kill(self):
        """Ends the process as a power cut would."""
        self._stopped = True
        self._process.kill()
        self._process.wait()
        assert_no_sanitizer_report(self.log())
