"""Stands between Waypost and a real server, to break the connection at a chosen point."""

import math
import select
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from support.waiting import eventually

POLL_S = 0.05


@dataclass
class Fault:
    """Strikes each request that contains `marker`, after sparing the first few, up to `times`.

    Half of what was last read gets through, of the request or else of its reply. Then the
    connection is cut, or it stalls until the proxy is healed.
    """

    marker: bytes
    in_reply: bool = False
    cut: bool = False
    spare: int = 0
    times: float = math.inf
    seen: int = 0

    def strikes(self, request):
        if self.marker not in request:
            return False
        self.seen += 1
        return 0 < self.seen - self.spare <= self.times

    def await_strike(self):
        eventually(lambda: self.seen > self.spare, f"a request with {self.marker} is struck")


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            for end in (self.request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay(self.request, upstream)

    def _relay(self, client, upstream):
        struck = None
        while not self.server.down:
            for source in select.select([client, upstream], [], [], POLL_S)[0]:
                data = source.recv(1 << 20)
                if not data or self.server.down:
                    return
                is_reply = source is upstream
                sink = client if is_reply else upstream
                fault = self.server.fault
                if is_reply and self.server.rewrite:
                    data = data.replace(*self.server.rewrite)
                if not is_reply and fault and fault.strikes(data):
                    struck = fault
                if struck and struck.in_reply == is_reply:
                    sink.sendall(data[: len(data) // 2])
                    if not struck.cut:
                        self._stall(struck)
                    if struck.cut:
                        return
                    data, struck = data[len(data) // 2 :], None
                sink.sendall(data)

    def _stall(self, fault):
        with self.server.changed:
            self.server.changed.wait_for(lambda: self.server.fault is not fault)


class Proxy(socketserver.ThreadingTCPServer):
    """Relays to the server of `url`, whose stand-in is `self.url`. While `down`, it hangs up."""

    daemon_threads = True
    request_queue_size = 128
    relay = _Relay

    def __init__(self, url, host="127.0.0.1"):
        super().__init__((host, 0), self.relay)
        parts = urlsplit(url)
        self.target = (parts.hostname, parts.port)
        self.target_address = f"{parts.hostname}:{parts.port}"
        self.address = f"{host}:{self.server_address[1]}"
        self.url = url.replace(self.target_address, self.address)
        self.changed = threading.Condition()
        self.down = False
        self.fault = None
        self.rewrite = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(POLL_S,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True
        self.heal()
        self.shutdown()
        self.server_close()

    def inject(self, fault):
        with self.changed:
            self.fault = fault
            self.changed.notify_all()
        return fault

    def heal(self):
        self.inject(None)

    def sever(self):
        """Heals, but what was stalled never arrives."""
        self.fault.cut = True
        self.heal()

    def redirect_through(self, other):
        """Makes replies name the other proxy wherever they named its server."""
        self.rewrite = (other.target_address.encode(), other.address.encode())
