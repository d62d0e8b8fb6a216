"""A statement on Hive is cancelled when its client leaves."""

import json
from contextlib import closing

import pytest

from support.client import TOKEN, authorized
from support.proxy import Fault
from support.waiting import PATIENCE_S, eventually

# Hive runs this as a job, which sleeps rather than take a core from the other tests.
SLEEP = "SELECT max(reflect('java.lang.Thread', 'sleep', 100000L + id)) FROM sample"


@pytest.mark.slow
def test_a_statement_is_cancelled_when_its_client_leaves(serve_cluster, hive_proxy, token_file):
    flags = ["--hive", hive_proxy.url, "--hive-sql", "--token-file", token_file]
    service = authorized(serve_cluster(*flags, "--deadline", 3600))
    service.load(b"lat,lon\n47,9\n")
    assert service.rows("SELECT 1") == [[1]]

    with closing(service.connect()) as connection:
        sent = hive_proxy.inject(Fault(b"java.lang.Thread", times=0))
        headers = {"Authorization": f"Bearer {TOKEN}"}
        connection.request("POST", "/sql", json.dumps({"sql": SLEEP}), headers)
        sent.await_strike()
        # One poll may be another statement's, and until this one has begun it cannot be cancelled.
        hive_proxy.inject(Fault(b"GetOperationStatus", spare=3, times=0)).await_strike()
        cancel = hive_proxy.inject(Fault(b"CancelOperation", times=0))
    eventually(lambda: cancel.seen, "Hive is told to cancel", PATIENCE_S / 4)
    assert service.rows("SELECT 1") == [[1]]
