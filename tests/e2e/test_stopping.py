"""SIGTERM lets running requests end, and waits for nothing that might never end."""

import json
import time
from contextlib import ExitStack, closing

from support import editions
from support.editions import Edition
from support.replies import reply_to
from support.waiting import eventually

FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
# Longer than any test waits, so a stop under these did not come from running them out.
ENDLESS = ("--deadline", 3600, "--stall", 3600)
SAMPLE = Edition(0, 50)


def handed_to_workers(service):
    lines = service.get("/metrics").body.decode().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("waypost_slow_requests"))


def begin_on_worker(service, connection, *request):
    before = handed_to_workers(service)
    connection.request(*request)
    eventually(lambda: handed_to_workers(service) > before, "the request is at work")


def begin_statement(service, connection):
    body = json.dumps({"sql": FOREVER})
    begin_on_worker(service, connection, "POST", "/sql", body, {"Content-Type": "application/json"})


def begin_upload(connection, data, content):
    """Sends all but the last byte."""
    headers = {"Content-Length": str(len(content))}
    connection.request("POST", "/jobs?dataset=sample&objects=nodes", content[:-1], headers)
    eventually(data.work_files, "the upload reaches the disk")


def test_a_request_at_work_gets_its_answer(serve, data):
    service = serve(*ENDLESS)
    with data.lease(), closing(service.connect()) as connection:
        job = service.submit(SAMPLE.content())
        # It ends by the clock, so however slow the machine is it ends within the grace.
        begin_on_worker(service, connection, "GET", f"/jobs/{job['id']}?wait=1")
        service.begin_to_stop()
        assert reply_to(connection).json()["id"] == job["id"]
        service.stop()


def test_an_upload_that_ends_in_time_is_accepted_and_kept(serve, data):
    service, content = serve(*ENDLESS), SAMPLE.content()
    with closing(service.connect()) as connection:
        begin_upload(connection, data, content)
        service.begin_to_stop()
        time.sleep(0.3)  # for the signal to be noticed
        connection.send(content[-1:])
        job = reply_to(connection).json(202)
        service.stop()

    service = serve()
    assert service.finish(job)["state"] == "done"
    assert editions.served(service, SAMPLE)


def test_endless_requests_do_not_hold_up_the_stop(serve, data):
    service = serve(*ENDLESS)
    with ExitStack() as stack:
        idle, uploader, asker = (stack.enter_context(closing(service.connect())) for _ in range(3))
        idle.connect()
        begin_upload(uploader, data, SAMPLE.content())
        begin_statement(service, asker)
        service.stop()
        assert "stopping" in reply_to(asker).problem(503)
    assert data.work_files() == []
