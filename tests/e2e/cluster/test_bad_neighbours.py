"""Of several NameNodes or HiveServer2s, one answers wrongly or not at all."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from support import pbf, synthetic
from support.checkup import Checkup
from support.impostor import Impostor, http_reply
from support.proxy import Fault, Proxy
from support.waiting import eventually

pytestmark = pytest.mark.slow

STARTING = {
    "exception": "SecurityException",
    "message": "Failed to obtain user group information: "
    "org.apache.hadoop.ipc.RetriableException: Namenode is in startup mode",
}


def address(url):
    return urlsplit(url).netloc.rpartition("@")[2]


def namenodes(hdfs, *addresses):
    return ",".join(hdfs.url.replace(address(hdfs.url), each) for each in addresses)


def hive_servers(hive, *addresses):
    login = urlsplit(hive.url)
    settings = f"transportMode=http;user={login.username};password={login.password}"
    return f"jdbc:hive2://{','.join(addresses)}/{hive.name};{settings}"


def test_a_job_passes_a_web_server_by_and_check_names_it(waypost, hdfs, sample, data):
    with Impostor(http_reply(404)) as other:
        urls = namenodes(hdfs, other.address, address(hdfs.url))
        job = waypost.import_file(sample.path, data, "--webhdfs", urls)
        assert hdfs.current() == job["version"]
        assert other.address in Checkup(waypost, "--webhdfs", urls).failure("webhdfs", "log in")


def test_a_starting_namenode_has_not_refused_the_token(waypost, hdfs, write_file):
    tokens = write_file(b'{"hdfs": "abc"}', "tokens.json")
    reply = http_reply(403, json.dumps({"RemoteException": STARTING}))
    with Impostor(reply) as first, Impostor(reply) as second:
        urls = namenodes(hdfs, first.address, second.address)
        checkup = Checkup(waypost, "--webhdfs", urls, "--delegation-file", tokens)
    assert checkup.failure("webhdfs", "log in").count("startup mode") == 2


def test_check_names_a_hive_that_refuses_but_not_a_gateway_that_waits(waypost, hdfs, hive):
    with Impostor(http_reply(401)) as refusing, Impostor(http_reply(503)) as gateway:
        url = hive_servers(hive, gateway.address, address(hive.url), refusing.address)
        checkup = Checkup(waypost, "--webhdfs", hdfs.url, "--hive", url)
    assert refusing.address in checkup.failure("hive", "log in")


def test_a_refused_password_is_sent_decoded_and_not_again_at_once(serve, hdfs):
    with Impostor(http_reply(401)) as refusing:
        url = f"jdbc:hive2://{refusing.address}/;transportMode=http;user=ann;password=p%40%3Bss"
        service = serve("--webhdfs", hdfs.url, "--hive", url, await_ready=False)
        eventually(lambda: b"password" in service.get("/readyz").body, "the refusal shows")
        time.sleep(1.5)
    (request,) = refusing.requests
    assert base64.b64encode(b"ann:p@;ss") in request


def test_a_frozen_hive_costs_one_query(serve, hdfs, hive, hive_proxy):
    def ask(_=None):
        return service.get("/near", lat=47, lon=9, engine="hive").status

    with Proxy(hive.url) as spare:
        spare.down = True
        url = hive_servers(hive, hive_proxy.address, spare.address)
        service = serve("--webhdfs", hdfs.url, "--hive", url, "--deadline", 25)
        service.load(pbf.extract(synthetic.street(1)))
        with ThreadPoolExecutor(4) as pool:
            eventually(lambda: set(pool.map(ask, range(4))) == {200}, "the pool is warm")
        spare.down = False
        hive_proxy.inject(Fault(b"POST"))
        assert ask() == 504
        eventually(lambda: service.get("/readyz").status == 200, "the spare is found")
        assert [ask(), ask()] == [200, 200]
        hive_proxy.heal()
