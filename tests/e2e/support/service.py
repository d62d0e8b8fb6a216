"""A running `waypost serve`."""

import os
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
        self._signalled = self._stopped = False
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

    def _memory_bytes(self, field):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024

    def peak_memory_bytes(self):
        return self._memory_bytes("VmHWM")

    def own_memory_bytes(self):
        """Leaves out mapped files, which the kernel can take back."""
        return self._memory_bytes("RssAnon")

    def bytes_read_from_disk(self):
        counts = Path(f"/proc/{self._process.pid}/io").read_text()
        return int(re.search(r"(?m)^read_bytes: (\d+)", counts)[1])

    def descriptors(self):
        return len(os.listdir(f"/proc/{self._process.pid}/fd"))

    def mappings(self):
        return Path(f"/proc/{self._process.pid}/maps").read_text().splitlines()

    def processor_s(self):
        """Unlike the clock, this does not depend on how busy the machine is."""
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def is_running(self):
        return self._process.poll() is None

    def is_idle(self):
        """Whether no job is queued or running. Asking does not touch the disk."""
        metrics = self.get("/metrics").body.decode()
        return set(re.findall(r"(?m)^waypost_jobs\{.*\} (\d+)$", metrics)) == {"0"}

    def begin_to_stop(self):
        if not self._signalled:
            self._process.terminate()
        self._signalled = True

    def stop(self):
        """Sends SIGTERM, and asserts a clean end. Does nothing a second time."""
        if self._stopped:
            return
        self.begin_to_stop()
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


def serve_folder(program, data, *flags, **options):
    """A service outside the `serve` fixture, for a test that has several data folders."""
    defaults = ["--listen", "127.0.0.1:0", "--data", data, "--tile-url", "none"]
    return Service(program, "serve", *defaults, *flags, **options)
