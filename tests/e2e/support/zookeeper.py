"""The list of HiveServer2s in a real ZooKeeper, seen through kazoo."""

import re

from kazoo.client import KazooClient

from support.ports import free_port
from support.waiting import PATIENCE_S


class Registry:
    """Entries made here go when the `with` ends."""

    def __init__(self, address):
        self.address = address
        self._client = KazooClient(address, timeout=PATIENCE_S)

    def __enter__(self):
        self._client.start(PATIENCE_S)
        return self

    def __exit__(self, *_):
        self._client.stop()
        self._client.close()

    def entries(self, namespace):
        names = self._client.get_children(f"/{namespace}")
        return [self._client.get(f"/{namespace}/{name}")[0].decode() for name in names]

    def add(self, namespace, entry):
        """Lists a server as it would list itself, and returns its address."""
        address = re.search(r"instance\.uri=([^;]+)", entry)[1]
        path = f"/{namespace}/serverUri={address};version=4.0.1;sequence="
        self._client.create(path, entry.encode(), ephemeral=True, sequence=True, makepath=True)
        return address

    def add_dead_twin(self, namespace, entry):
        """What a killed server leaves until its session lapses."""
        port = re.search(r"http\.port=(\d+)", entry)[1]
        return self.add(namespace, entry.replace(port, str(free_port())))
