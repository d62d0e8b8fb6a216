"""Servers that speak S3, a bucket in one, and a gateway that can answer in their place."""

import http.client
import os
import secrets
import subprocess
import sys
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import boto3
import botocore.config
import botocore.exceptions

from support.paths import REPOSITORY
from support.ports import free_port
from support.waiting import PATIENCE_S, eventually

MINIO = REPOSITORY / ".cache/minio/bin/minio"
KEY, SECRET = "tester", "a/secret+with:signs"


class S3Server:
    """Moto, or a real MinIO, which also checks signatures."""

    def __init__(self, kind, folder):
        self.kind, port = kind, free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = {
            "moto": [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)],
            "minio": [MINIO, "server", "--quiet", "--address", f"127.0.0.1:{port}", folder],
        }[kind]
        settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(folder)}
        settings |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, env=os.environ | settings, **quiet)
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=self.url,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            config=botocore.config.Config(retries={"max_attempts": 0}, proxies={}),
        )

    def _answers(self):
        assert self._process.poll() is None, f"{self.kind} ended"
        with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            return self.client.list_buckets()
        return None

    def __enter__(self):
        eventually(self._answers, f"{self.kind} answers")
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()


class Bucket:
    """The store is under a prefix that needs escaping."""

    PREFIX = "lake/way post"

    def __init__(self, server):
        self.server, self._client = server, server.client
        self.name = f"test-{secrets.token_hex(6)}"
        self._client.create_bucket(Bucket=self.name)
        self.url = f"s3://{self.name}/{self.PREFIX}"

    def env(self, gateway=None):
        """Leaves out the settings of whoever runs the tests."""
        unset = ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "AWS_CA_BUNDLE")
        return dict.fromkeys(unset, "") | {
            "AWS_ENDPOINT_URL": (gateway or self.server).url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def write(self, path, content):
        self._client.put_object(Bucket=self.name, Key=f"{self.PREFIX}/{path}", Body=content)

    def read(self, path):
        return self._client.get_object(Bucket=self.name, Key=f"{self.PREFIX}/{path}")["Body"].read()

    def sizes(self, start=""):
        pages = self._client.get_paginator("list_objects_v2").paginate(
            Bucket=self.name, Prefix=f"{self.PREFIX}/{start}"
        )
        entries = (entry for page in pages for entry in page.get("Contents", []))
        return {e["Key"].removeprefix(f"{self.PREFIX}/"): e["Size"] for e in entries}

    def current(self, dataset="sample"):
        return self.read(f"{dataset}/CURRENT").decode().strip()

    def leases(self):
        """A revoked one is empty."""
        return [path for path, size in self.sizes("_leases/").items() if size]


def error(status, code, **more):
    members = "".join(
        f"<{k}>{v}</{k}>" for k, v in ({"Code": code, "Message": code} | more).items()
    )
    return status, {}, f"<Error>{members}</Error>".encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        """The header Host stays as it is, so the signature holds."""
        with closing(http.client.HTTPConnection(self.server.target, timeout=PATIENCE_S)) as server:
            headers = {k: v for k, v in self.headers.items() if k != "Expect"}
            server.request(self.command, self.path, self.body, headers)
            reply = server.getresponse()
            return reply.status, dict(reply.headers), reply.read()

    def _relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gateway = self.server
        gateway.requests.append(f"{self.command} {self.path}")
        status, headers, body = gateway.answer(self) or self.forward()
        gateway.bytes_sent += len(body)
        self.close_connection = status is None
        if status is None:
            return
        self.send_response_only(status)
        left_out = (
            "transfer-encoding",
            "connection",
            *["content-length"] * (self.command != "HEAD"),
        )
        for name, value in headers.items():
            if name.lower() not in left_out:
                self.send_header(name, value)
        if self.command != "HEAD":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _relay


class Gateway(ThreadingHTTPServer):
    """`answer(request)` gives a status, headers and a body, or None to leave it to the server."""

    HANG_UP = (None, {}, b"")
    request_queue_size = 128

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target = urlsplit(server.url).netloc
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.bytes_sent = [], 0
        self.heal()

    def heal(self):
        self.answer = lambda _: None

    def handle_error(self, *_):
        """A client that was killed is no news."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()
