"""Services that outlive a ticket of one minute. They age while the other tests run."""

from concurrent.futures import ThreadPoolExecutor

from support import pbf, synthetic
from support.checkup import Checkup, assert_mentions
from support.client import names
from support.engines import Engine, hive_failure
from support.waiting import eventually


def test_a_service_with_a_keytab_outlives_its_ticket(aged, secrets):
    aged.await_expiry()
    service = aged.with_keytab
    with ThreadPoolExecutor(4) as pool:
        pages = pool.map(lambda _: Engine(service, "hive").near(47, 9, dataset="sample"), range(8))
    assert [names(page) for page in pages] == [["Old 0"]] * 8
    service.load(pbf.extract(synthetic.street(1, name="New")), "later")
    assert names(Engine(service, "hive").near(47, 9, dataset="later")) == ["New 0"]
    service.stop()
    assert not secrets.leaks(service.output() + service.log())


def test_an_expired_ticket_is_named_and_kinit_cures_it(aged, cluster, waypost, kerberos, secrets):
    aged.await_expiry()
    service = aged.with_cache
    assert_mentions(hive_failure(service, dataset="sample"), "Kerberos", "kinit")
    checkup = Checkup(waypost, *kerberos, env={"KRB5CCNAME": aged.cache})
    for server in ("webhdfs", "hive"):
        assert_mentions(checkup.failure(server, "log in"), "Kerberos", "kinit")

    cluster.kinit("brief", aged.cache)
    eventually(lambda: service.get("/readyz").status == 200, "the service is ready")
    assert names(Engine(service, "hive").near(47, 9, dataset="sample")) == ["Old 0"]
    service.stop()
    assert not secrets.leaks(service.output() + service.log())
