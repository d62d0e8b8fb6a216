"""A job's life: reporting, queueing, cancelling and the journal."""

from contextlib import ExitStack, closing

from support import pbf, synthetic
from support.waiting import eventually

OLD = pbf.extract(synthetic.street(3))
NEW = pbf.extract(synthetic.street(5))
STAGES = {"download", "read", "sort", "encode", "index", "buffer", "store", "publish"}


def state_of(service, job, **parameters):
    return service.get(f"/jobs/{job['id']}", **parameters).json()["state"]


def test_a_job_reports_what_it_did(service, data):
    reply = service.upload(NEW)
    accepted = reply.json(202)
    assert reply.headers["Location"].endswith(f"/jobs/{accepted['id']}")

    job = service.finish(accepted)
    assert (job["state"], job["progress"], job["error"]) == ("done", 1, None)
    assert (job["dataset"], job["version"]) == ("sample", data.current())
    assert (job["counts"]["read"], job["counts"]["places"]) == (5, 5)
    assert set(job["stages"]) == STAGES
    assert all(s["worked_s"] >= 0 and s["waited_s"] >= 0 for s in job["stages"].values())
    assert service.count() == 5
    assert data.work_files() == []


def test_progress_never_goes_back(serve):
    service = serve("--part-rows", 2000)
    job = service.submit(pbf.extract(synthetic.street(20_000)))
    progress = [job["progress"]]

    def has_ended():
        latest = service.get(f"/jobs/{job['id']}").json()
        progress.append(latest["progress"])
        return latest["state"] not in ("queued", "running")

    eventually(has_ended, "the job ends")
    assert progress == sorted(progress)
    assert 0 <= progress[0] <= progress[-1] == 1


def test_jobs_are_listed_newest_first(service):
    submitted = [service.load(OLD, name)["id"] for name in ("b", "c", "a")]
    assert [job["id"] for job in service.jobs()] == submitted[::-1]


def test_an_unknown_job_is_not_found(service):
    assert service.get("/jobs/404404").problem(404)
    assert service.delete("/jobs/404404").problem(404)


def test_a_job_queues_behind_the_lease_while_all_else_goes_on(service, data):
    service.load(OLD)
    with data.lease():
        job = service.submit(NEW)
        assert state_of(service, job, wait=1) == "queued"
        service.load(NEW, "other")
        assert service.count(dataset="sample") == 3
    assert service.finish(job)["state"] == "done"
    assert service.count(dataset="sample") == 5


def test_queued_jobs_for_one_dataset_all_run(service, data):
    with data.lease():
        queued = [service.submit(content) for content in (OLD, NEW, OLD)]
    jobs = [service.finish(job) for job in queued]
    assert [job["state"] for job in jobs] == ["done"] * 3
    assert len({job["version"] for job in jobs}) == 3


def test_waiting_clients_do_not_hold_up_queries(serve, data):
    service = serve("--threads", 1)
    service.load(OLD)
    with ExitStack() as stack:
        waiters = [stack.enter_context(closing(service.connect())) for _ in range(12)]
        with data.lease():
            job = service.submit(NEW)
            for waiter in waiters:
                waiter.request("GET", f"/jobs/{job['id']}?wait=60")
            assert service.count() == 3
        assert all(b'"done"' in waiter.getresponse().read() for waiter in waiters)


def test_a_queued_job_can_be_cancelled(service, data):
    version = service.load(OLD)["version"]
    with data.lease():
        job = service.submit(NEW)
        assert service.delete(f"/jobs/{job['id']}").json()["id"] == job["id"]
        assert service.finish(job)["state"] == "cancelled"
    assert data.current() == version
    eventually(lambda: not data.work_files(), "the upload is removed")
    service.load(NEW)


def test_cancelling_a_running_job_is_all_or_nothing(serve, data):
    service = serve("--part-rows", 500, "--memory", "1M")
    old_version = service.load(OLD)["version"]
    job = service.submit(pbf.extract(synthetic.street(40_000)))
    eventually(lambda: state_of(service, job) != "queued", "the job starts")
    assert service.delete(f"/jobs/{job['id']}").status in (200, 409)

    # The job may win the race, and then it must have won wholly.
    job = service.finish(job)
    outcome = (job["state"], service.count(), data.versions() - {old_version})
    assert outcome in [("cancelled", 3, set()), ("done", 40_000, {job["version"]})]
    eventually(lambda: not data.work_files(), "the sorted runs are removed")


def test_an_ended_job_cannot_be_cancelled(service):
    for job in (service.load(OLD), service.finish(service.submit(b"not a PBF"))):
        assert service.delete(f"/jobs/{job['id']}").problem(409)
        assert state_of(service, job) == job["state"]


def test_the_journal_outlives_the_process(serve):
    first = serve()
    done = first.load(OLD)
    failed = first.finish(first.submit(b"not a PBF"))
    first.stop()

    second = serve()
    assert second.jobs() == [failed, done]
    assert second.finish(done) == done
    assert second.load(NEW)["id"] not in (done["id"], failed["id"])


def test_a_job_whose_process_died_is_finished_on_the_next_start(serve, data):
    first = serve()
    first.load(OLD)
    with data.lease():
        job = first.submit(NEW)
        first.kill()

    second = serve()
    job = second.finish(job)
    assert job["state"] == "done"
    assert second.count() == 5
    eventually(lambda: not data.work_files(), "the dead job's upload is removed")


def test_a_death_in_mid_job_frees_the_lease_and_spoils_nothing(serve):
    first = serve("--part-rows", 500)
    first.load(OLD)
    job = first.submit(pbf.extract(synthetic.street(40_000)))
    eventually(lambda: state_of(first, job) != "queued", "the job starts")
    first.kill()

    second = serve()
    assert second.count() in (3, 40_000)
    second.load(NEW, force="true")
    assert second.count() == 5


def test_a_second_service_leaves_the_first_ones_jobs_alone(serve, data):
    first = serve()
    with data.lease():
        job = first.submit(NEW)
        serve()
    assert first.finish(job)["state"] == "done"


def test_a_service_stops_cleanly_with_a_job_and_a_client_waiting(serve, data):
    service = serve()
    with data.lease(), closing(service.connect()) as waiter:
        job = service.submit(NEW)
        waiter.request("GET", f"/jobs/{job['id']}?wait=60")
        assert state_of(service, job) == "queued"
        service.stop()
    assert serve().finish(job)["state"] == "done"
