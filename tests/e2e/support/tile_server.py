"""A local stand-in for a base map's server."""

import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _png_chunk(kind, content):
    checksum = zlib.crc32(kind + content)
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", checksum)


GREY_PIXEL = (
    b"\x89PNG\r\n\x1a\n"
    + _png_chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    + _png_chunk(b"IDAT", zlib.compress(b"\x00\xe8"))
    + _png_chunk(b"IEND", b"")
)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Referer"]))
        if self.server.broken:
            self.send_error(503)
            return
        self.send_response(200)
        self.send_header("Content-Type", "image/png")
        self.end_headers()
        self.wfile.write(GREY_PIXEL)

    def log_message(self, *_):
        """Requests are kept for the tests, not printed."""


class TileServer(ThreadingHTTPServer):
    """Records each request as (path, referer), and refuses it while `broken` is set."""

    # A map asks for a screenful at once.
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.broken = False
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url_template = self.origin + "/{z}/{x}/{y}.png"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
