"""/readyz and /metrics follow each server."""

import re

from support.proxy import Proxy
from support.waiting import eventually


def servers_up(service):
    metrics = service.get("/metrics").body.decode()
    found = re.findall(r'(?m)^waypost_server_up\{server="(\w+)"\} ([01])$', metrics)
    return {server: value == "1" for server, value in found}


def assert_outage_shows(service, server, proxy):
    all_up = dict.fromkeys(["redis", "webhdfs", "hive"], True)
    proxy.down = True
    eventually(lambda: servers_up(service) == all_up | {server: False}, f"{server} is down")
    assert server in service.get("/readyz").problem(503).lower()
    assert service.get("/healthz").status == 200

    proxy.down = False
    eventually(lambda: servers_up(service) == all_up, f"{server} is up")
    eventually(lambda: service.get("/readyz").status == 200, "the service is ready")


def test_each_outage_is_named_and_then_forgotten(redis, namenode_proxy, hive_proxy, serve_cluster):
    with Proxy(redis.url) as redis_proxy:
        proxies = {"redis": redis_proxy, "webhdfs": namenode_proxy, "hive": hive_proxy}
        flags = [word for name, proxy in proxies.items() for word in (f"--{name}", proxy.url)]
        service = serve_cluster(*flags)
        for server, proxy in proxies.items():
            assert_outage_shows(service, server, proxy)
