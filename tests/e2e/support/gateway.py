"""Stands in for Apache Knox, in front of real HDFS and Hive.

As Knox's manual has it: a base path, a password on every request, and redirects that lead back to
the gateway with an opaque query.
"""

import base64
import http.client
import http.server
import secrets
import ssl
import threading
from contextlib import closing
from urllib.parse import quote, urlsplit

from support.waiting import PATIENCE_S

BASE = "/gateway/sandbox"
USER, PASSWORD = "guest", "p@ss/word,of:the%gateway"


def _basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _serve(self):
        gateway = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gateway.requests.append(f"{self.requestline}\n{self.headers}")
        if gateway.wants_password and self.headers["Authorization"] != _basic(USER, PASSWORD):
            self._reply(401, {"WWW-Authenticate": 'BASIC realm="application"'})
        elif target := gateway.route(self.path):
            self._relay(urlsplit(target), body)
        else:
            self._reply(404, {})

    do_GET = do_PUT = do_POST = do_DELETE = _serve

    def _relay(self, target, body):
        headers = {"Content-Type": self.headers.get("Content-Type", "application/octet-stream")}
        if target.password:
            headers["Authorization"] = _basic(target.username, target.password)
        upstream = http.client.HTTPConnection(target.hostname, target.port, timeout=PATIENCE_S)
        with closing(upstream):
            upstream.request(self.command, f"{target.path}?{target.query}", body, headers)
            reply = upstream.getresponse()
            headers = {"Content-Type": reply.headers.get("Content-Type", "text/plain")}
            if reply.status == 307:
                headers["Location"] = self.server.data_gateway.conceal(reply.headers["Location"])
            self._reply(reply.status, headers, reply.read())

    def _reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Gateway(http.server.ThreadingHTTPServer):
    """`tls` is a certificate and its key. Redirects lead to `data_gateway`, at first itself."""

    request_queue_size = 128

    def __init__(self, cluster, tls=None, host="127.0.0.1", wants_password=True):
        super().__init__((host, 0), _Handler)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self._cluster = cluster
        self._scheme = "https" if tls else "http"
        self._locations = {}
        self.address = f"{host}:{self.server_address[1]}"
        self.wants_password = wants_password
        self.data_gateway = self
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, path, password=PASSWORD):
        return f"{self._scheme}://{USER}:{quote(password, safe='')}@{self.address}{BASE}{path}"

    def conceal(self, location):
        path = urlsplit(location).path.replace("/webhdfs/", f"{BASE}/webhdfs/data/", 1)
        path += f"?_={secrets.token_hex(8)}"
        self._locations[path] = location
        return f"{self._scheme}://{self.address}{path}"

    def route(self, path):
        if path == f"{BASE}/hive":
            return self._cluster.hive
        if path.startswith(f"{BASE}/webhdfs/v1/"):
            # The gateway says who the user is, whatever the client claims.
            namenode = urlsplit(self._cluster.webhdfs)
            path = path.removeprefix(BASE).replace("?", f"?user.name={namenode.username}&", 1)
            return f"http://{namenode.hostname}:{namenode.port}{path}"
        return self._locations.get(path)
