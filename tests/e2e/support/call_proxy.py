"""A proxy that tells calls to Redis, WebHDFS and Hive apart, and can fail any one of them.

Threads and polling make the order of a job's calls vary, so a call is known by its kind and by its
number among those of that kind.
"""

import re
import select
import socket
import socketserver
import threading
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from support.proxy import POLL_S, Proxy

ONCE, FOR_GOOD, REPLY_LOST = "refused once", "refused for good", "reply lost"
# Were it to hang up, libcurl would try again by itself and Waypost would never know.
UNAVAILABLE = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


@dataclass(frozen=True)
class Strike:
    fault: str
    kind: str
    number: int


def _read_command(first_line, stream):
    request, words = first_line, []
    for _ in range(int(first_line[1:])):
        size = stream.readline()
        words.append(stream.read(int(size[1:]) + 2))
        request += size + words[-1]
    name = words[0].strip().decode()
    if name == "EVAL":
        return request, f"EVAL {zlib.crc32(words[1]):08x}"
    key = re.search(rb"waypost:\w+:([a-z]+)", request)
    return request, f"{name} {key[1].decode()}" if key else name


def _read_http(first_line, stream):
    head = first_line
    while (line := stream.readline()).strip():
        head += line
    size = re.search(rb"(?i)content-length: *(\d+)", head)
    body = stream.read(int(size[1])) if size else b""
    operation = re.search(rb"[?&]op=(\w+)", first_line)
    if operation:
        subject = re.search(rb"_leases|CURRENT|manifest|cell=", first_line)
        words = [operation[1], subject and subject[0]]
    else:
        statement = re.search(rb"(?:SHOW|CREATE|ALTER|DROP|SELECT|USE)(?: [A-Z]+)*", body)
        words = [body[8 : 8 + int.from_bytes(body[4:8])], statement and statement[0]]
    return head + line + body, b" ".join(filter(None, words)).decode()


def _kind_of_reply(reply):
    """Sets a poll that found something apart from the many that found nothing."""
    if reply.startswith(b"HTTP"):
        return reply[9:12].decode()
    return "data" if re.match(rb"[$*][1-9]", reply) else "no data"


class _CallRelay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError, ValueError), socket.create_connection(self.server.target) as server:
            self._relay(self.request, server)

    def _relay(self, client, server):
        proxy, unanswered = self.server, None
        while not proxy.down:
            ready = select.select([client, server], [], [], POLL_S)[0]
            if server in ready:
                reply = server.recv(1 << 20)
                if not reply or (unanswered and proxy.loses(unanswered, _kind_of_reply(reply))):
                    return
                unanswered = None
                client.sendall(reply.replace(*proxy.rewrite) if proxy.rewrite else reply)
            elif client in ready:
                if not (line := self.rfile.readline()):
                    return
                is_redis = line.startswith(b"*")
                request, unanswered = (_read_command if is_redis else _read_http)(line, self.rfile)
                if proxy.refuses(unanswered, line.decode()):
                    client.sendall(b"" if is_redis or proxy.is_gone else UNAVAILABLE)
                    return
                server.sendall(request)


class CallProxy(Proxy):
    relay = _CallRelay

    def __init__(self, url, host="127.0.0.1"):
        super().__init__(url, host)
        self._lock = threading.Lock()
        self.arm(None)

    def arm(self, strike):
        """Forgets the calls so far, and any fault."""
        with self._lock:
            self._strike, self._requests, self._replies = strike, Counter(), Counter()
            self.has_struck = self.is_gone = False
            self.request_lines = []

    def _strikes(self, faults, kind, seen):
        seen[kind] += 1
        hit = any(self._strike == Strike(fault, kind, seen[kind]) for fault in faults)
        self.has_struck |= hit
        return hit

    def refuses(self, kind, line):
        with self._lock:
            self.request_lines.append(line)
            hit = self._strikes((ONCE, FOR_GOOD), kind, self._requests)
            self.is_gone |= hit and self._strike.fault == FOR_GOOD
            return hit or self.is_gone

    def loses(self, kind, reply_kind):
        with self._lock:
            return self._strikes((REPLY_LOST,), f"{kind}: {reply_kind}", self._replies)

    def possible_strikes(self):
        """Each way to fail each of the calls since arm(), by fault."""
        calls = {ONCE: self._requests, FOR_GOOD: self._requests, REPLY_LOST: self._replies}
        with self._lock:
            return {
                fault: [
                    Strike(fault, kind, number + 1)
                    for kind, count in sorted(seen.items())
                    for number in range(count)
                ]
                for fault, seen in calls.items()
            }
