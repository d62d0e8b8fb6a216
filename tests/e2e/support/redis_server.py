"""A real Redis for one test alone. A drain takes any job it finds, so tests cannot share one."""

import subprocess

import redis

from support.ports import free_port
from support.waiting import eventually


class RedisServer:
    def __init__(self, folder):
        self._folder = folder
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"redis://{self.address}"
        self.client = redis.Redis("127.0.0.1", self.port, protocol=2, retry=None)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def _answers(self):
        assert self._process.poll() is None, "redis-server ended"
        try:
            return self.client.info("server")["process_id"] == self._process.pid
        except redis.ConnectionError:
            return False

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        eventually(self._answers, "Redis answers")

    def kill(self):
        self.client.close()
        self._process.kill()
        self._process.wait()

    def bytes_received(self):
        return self.client.info("stats")["total_net_input_bytes"]

    def bytes_held(self):
        return sum(self.client.memory_usage(key, samples=0) or 0 for key in self.client.keys("*"))

    def has_refused_a_write(self):
        return "errorstat_OOM" in self.client.info("errorstats")

    def await_empty(self):
        eventually(lambda: not self.client.keys(), "Redis holds no key")
