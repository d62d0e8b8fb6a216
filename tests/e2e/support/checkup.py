"""Runs `waypost check`, and reads its lines."""

import re
from dataclasses import dataclass

LINE = re.compile(
    r"(ok|warning|FAILED) +(redis|webhdfs|hive|postgresql|hbase|folder)\b.*? "
    r"(discover|connect|TLS|log in|write|read|query)(?:: (.+))?"
)


@dataclass
class Step:
    verdict: str
    server: str
    name: str
    message: str | None


class Checkup:
    """Asserts that every line has the documented form, and that the exit status fits them."""

    def __init__(self, waypost, *flags, env=None):
        result = waypost.run("check", *flags, env=env)
        self.text = result.stdout + result.stderr
        lines = [LINE.fullmatch(line) for line in result.stdout.splitlines()]
        assert lines, self.text
        assert all(lines), self.text
        self._steps = [Step(*line.groups()) for line in lines]
        self.failed = {step.server for step in self._steps if step.verdict == "FAILED"}
        assert result.returncode == (1 if self.failed else 0), self.text

    def passed(self, server):
        return {s.name for s in self._steps if (s.server, s.verdict) == (server, "ok")}

    def warnings(self):
        return [line for line in self.text.splitlines() if line.startswith("warning")]

    def failure(self, server, step):
        """Asserts that the server's last line is a failure of that step, and returns why."""
        last = [each for each in self._steps if each.server == server][-1]
        assert (last.verdict, last.name) == ("FAILED", step), self.text
        assert last.message, self.text
        return last.message


def assert_mentions(message, *words):
    assert all(word in message for word in words), f"{words} are not all in: {message}"
