"""A server that is not the one its client expects."""

import socket
import socketserver
import struct
import threading
from contextlib import suppress

WEB_PAGE = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 27\r\nConnection: close\r\n\r\n"
    b"<html><h1>Hello</h1></html>"
)
# Thrift's SASL layer takes the P of POST for a status, and sends back its own status for an error.
SASL_REFUSAL = struct.pack(">BI", 4, 17) + b"Invalid status 80"


def http_reply(status, body="No"):
    head = f"HTTP/1.1 {status} No\r\nContent-Length: {len(body)}\r\nConnection: close"
    return f"{head}\r\n\r\n{body}".encode()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            self.server.requests.append(self.request.recv(1 << 16))
            self.request.sendall(self.server.answer)
            # Closing with bytes unread would reset the connection and might lose the answer.
            self.request.shutdown(socket.SHUT_WR)
            while self.request.recv(1 << 16):
                pass


class Impostor(socketserver.ThreadingTCPServer):
    """Gives the same bytes to whoever speaks to it, and hangs up."""

    daemon_threads = True

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests = []
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
