"""A stand-in for a load balancer that routes by cookie, before one real HiveServer2."""

import http.client
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from support.waiting import PATIENCE_S


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        balancer, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        is_routed = "route=first" in self.headers.get("Cookie", "")
        balancer.sessions += b"OpenSession" in body
        balancer.logins += "Authorization" in self.headers
        if not is_routed and b"OpenSession" not in body:
            self.send_error(503, "another server got the call")
            return
        headers = {
            k: v for k, v in self.headers.items() if k != "Cookie" or balancer.passes_cookies
        }
        with closing(http.client.HTTPConnection(balancer.target, timeout=PATIENCE_S)) as connection:
            connection.request("POST", self.path, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        self.send_response(reply.status)
        for cookie in [*reply.headers.get_all("Set-Cookie", []), "route=first; Path=/"]:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        """Requests are counted, not printed."""


class Balancer(ThreadingHTTPServer):
    """Unless it passes cookies on, Hive sees none, as if they had expired."""

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target = urlsplit(url).netloc.rpartition("@")[2]
        self.url = url.replace(self.target, f"127.0.0.1:{self.server_port}")
        self.sessions = self.logins = 0
        self.passes_cookies = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
