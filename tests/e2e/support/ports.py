"""Ports for servers that cannot be told to pick their own."""

import random
import socket
from contextlib import suppress

# Under the range of the cluster's servers, and the one that the kernel hands to clients.
CANDIDATES = range(2000, 10_000)


def free_port():
    while True:
        port = random.SystemRandom().choice(CANDIDATES)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
