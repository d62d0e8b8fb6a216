"""A local web server of files, with faults on demand."""

import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FileServer(ThreadingHTTPServer):
    """`files` maps a path to bytes, or to a URL to redirect to. `faults` maps it to a list, from
    which each request takes one: a status, "cut", "stall" or "huge"."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A service that is killed leaves in the middle of a reply."""

    def add_diff(self, number, content):
        self.files[f"/diffs/000/{number // 1000:03}/{number % 1000:03}.osc.gz"] = content
        state = f"#Note\nsequenceNumber={number}\ntimestamp=2020-01-02T03\\:04\\:05Z\n"
        self.files["/diffs/state.txt"] = state.encode()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(self.path)
        content, faults = self.server.files.get(path), self.server.faults.get(path)
        fault = faults.pop(0) if faults else None
        if content is None or isinstance(fault, int):
            return self.begin(fault or 404, Content_Length=0)
        if isinstance(content, str):
            return self.begin(302, Location=content, Content_Length=0)
        tag = f'"{zlib.crc32(content)}"'
        if self.headers["If-None-Match"] == tag:
            return self.begin(304)
        self.begin(200, ETag=tag, Content_Length=1 << 50 if fault == "huge" else len(content))
        self.wfile.write(content[: len(content) // 2] if fault else content)
        return fault in ("stall", "huge") and self.server.closing.wait()
