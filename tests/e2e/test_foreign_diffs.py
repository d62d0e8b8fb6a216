"""A diff from another place or time does not spoil an extract, whoever brings it."""

import pytest

from support import pbf
from support.client import ids, names
from support.file_server import FileServer
from support.histories import Object, diff
from support.waiting import eventually

NODES = [pbf.Node(i, 47 + i / 10, 9 + i / 10, {"name": f"Shop {i}"}, version=3) for i in (1, 2, 3)]
NOON = 1577880000  # of 2020-01-01


@pytest.fixture(params=["true", "false"], ids=["whole", "logged"])
def service(request, service, monkeypatch):
    """Sends each job with and without a checkpoint."""
    send = service.request

    def send_with_choice(method, path, *arguments, **parameters):
        choice = {"checkpoint": request.param} if path == "/jobs" else {}
        return send(method, path, *arguments, **parameters, **choice)

    monkeypatch.setattr(service, "request", send_with_choice)
    return service


def shop(number, lat, lon, version=1, name=None, **more):
    return Object(
        "n", number, version, {"shop": "pet", "name": name or f"Shop {number}"}, (lat, lon), **more
    )


def rename(name, version, **more):
    return diff([shop(1, 47.1, 9.1, version, name, **more)])


def first_name(service):
    return names(service.near(47, 9))[0]


def outline(number, lat, lon, tags):
    corners = [
        Object("n", number + i, 1, {}, (lat + y, lon + x))
        for i, (y, x) in enumerate([(0, 0), (0, 0.2), (0.2, 0.2)])
    ]
    return [*corners, Object("w", number, 1, tags, (number, number + 1, number + 2, number))]


@pytest.mark.parametrize("box", [None, (9, 47, 9.3, 47.3)], ids=["nodes", "header"])
def test_a_diff_adds_nothing_outside_the_extract(box, service):
    service.attempt(pbf.dated(pbf.extract(NODES), box), updatable="true")
    abroad = [shop(11, 45, -75), *outline(20, 45, -75, {"leisure": "park"})]
    abroad += outline(30, 46, -75, {"highway": "path", "name": "Trail"})
    abroad += outline(40, 47, -75, {"boundary": "administrative", "admin_level": "8"})
    at_home = [
        shop(12, 47.2, 9.15),
        shop(13, 47.05, 9.05),
        *outline(50, 47.25, 9.25, {"leisure": "park"}),
    ]
    job = service.attempt(diff([*abroad, *at_home, shop(3, 48, 10, 4)]))
    expected = {"n1", "n2", "n3", "n12", "w50"} | ({"n13"} if box else set())
    assert set(ids(service.near(47, 9, limit=99))) == expected
    assert (service.count(layer="streets"), service.count(layer="boundaries")) == (0, 0)
    assert job["counts"]["skipped"]["outside_extract"] == (2 if box else 3)

    canada = [pbf.Node(98, 44, -76), pbf.Node(99, 45.01, -74.99)]
    service.attempt(pbf.extract(canada), mode="add")
    assert set(ids(service.near(47, 9, limit=99))) == expected | {"n98", "n99", "n11", "w20"}


def test_the_box_of_an_extract_may_cross_the_antimeridian(service):
    service.load(pbf.extract([pbf.Node(1, -18, 179), pbf.Node(2, -16, -179)]), updatable="true")
    service.load(diff([shop(3, -17, 179.5), shop(4, -17, -179.5), shop(5, -17, 30)]))
    assert set(ids(service.near(-17, 180))) == {"n1", "n2", "n3", "n4"}


def test_a_diff_from_before_the_extract_is_refused(service):
    service.load(pbf.dated(pbf.extract(NODES), time=NOON), updatable="true")
    old = diff([shop(7, 47.2, 9.2, timestamp="2020-01-01T11:59:59Z")])
    assert "force=true" in str(service.attempt(old)["error"])
    assert service.count() == 3
    service.load(
        diff(
            [
                shop(8, 47.2, 9.2, timestamp="2019-01-01T00:00:00Z"),
                shop(9, 47.2, 9.2, timestamp="2020-01-01T12:00:01Z"),
            ]
        )
    )
    service.load(diff([shop(10, 47.2, 9.2)]))
    service.load(old, force="true")
    assert service.count() == 7


def test_a_change_with_no_version_outlasts_earlier_diffs(service):
    service.load(pbf.extract(NODES), updatable="true")
    service.load(rename("By hand", 0))
    for force in ("false", "true"):
        service.load(rename("Before the extract", 2), force=force)
        assert first_name(service) == "By hand"
    service.load(rename("Upstream", 4))
    assert first_name(service) == "Upstream"
    for name in ("By hand again", "And again"):
        service.load(rename(name, 0))
    for earlier in (
        rename("Upstream", 4),
        rename("Upstream, saved anew", 4),
        rename("By hand again", 0),
    ):
        assert service.load(earlier).get("unchanged")
    assert first_name(service) == "And again"


def josm_file(name):
    node = f'<node id="-101" action="modify" lat="47.2" lon="9.2"><tag k="name" v="{name}"/></node>'
    return f'<osm version="0.6" generator="JOSM">{node}</osm>'.encode()


def test_files_that_share_an_editors_id_are_refused(service):
    service.load(josm_file("First"), mode="add")
    assert "node -101" in str(service.attempt(josm_file("Second"), mode="add")["error"])
    assert "node -101" in str(
        service.attempt(diff([shop(-101, 47.2, 9.2, 0, action="create")]))["error"]
    )
    service.load(diff([shop(-1, 47.2, 9.2, 0, "Second", action="create")]))
    assert "node -1 " in str(
        service.attempt(diff([shop(-1, 47.2, 9.2, 0, "Third", action="create")]))["error"]
    )
    service.load(diff([shop(-1, 47.2, 9.2, 0, "Renamed")]))
    assert sorted(names(service.near(47, 9))) == ["First", "Renamed"]


@pytest.fixture
def hourly():
    """A folder whose diff N ends N hours after midnight, and which begins at 5."""
    with FileServer() as server:
        for hour in range(5, 16):
            time = f"2020-01-01T{hour:02}:00:00Z"
            server.add_diff(
                hour,
                diff(
                    [
                        shop(
                            100 + hour,
                            47.2,
                            9.2,
                            timestamp=time.replace(":00:00", ":00:01")
                            if hour > 12
                            else "2020-01-01T04:00:00Z",
                        )
                    ]
                ),
            )
            state = f"sequenceNumber={hour}\ntimestamp={time}\n".replace(":", "\\:").encode()
            server.files["/diffs/state.txt"] = server.files[
                f"/diffs/000/000/{hour:03}.state.txt"
            ] = state
        yield server


def follow(serve, server, members=None, **header):
    service = serve("--fetch-from", server.origin)
    service.load(pbf.dated(pbf.extract(NODES), **header), updatable="true")
    return service, service.put_feed(replication=f"{server.origin}/diffs/", **members or {})


def await_diffs(service):
    eventually(lambda: service.datasets()["sample"]["sequence"] == 15, "the feed catches up")
    return {int(each[1:]) - 100 for each in ids(service.near(47, 9, limit=99, tag="shop"))}


def test_a_feed_trusts_the_headers_number_in_the_headers_folder(serve, hourly):
    service, _ = follow(serve, hourly, sequence=13, time=NOON, folder=f"{hourly.origin}/diffs")
    assert await_diffs(service) == {14, 15}


def test_a_feed_on_another_folder_finds_its_start_by_time(serve, hourly):
    service, _ = follow(
        serve, hourly, sequence=14, time=NOON + 600, folder="https://other.example/updates"
    )
    assert await_diffs(service) == {13, 14, 15}


def test_a_feed_that_cannot_find_its_start_fails(serve, hourly):
    _, reply = follow(serve, hourly, sequence=13, folder="https://other.example/updates")
    assert "sequence" in reply.problem(400)
    service, _ = follow(serve, hourly, sequence=13, time=NOON - 86400)
    assert "from before the extract" in eventually(lambda: service.feed()["error"], "it fails")
    assert service.count() == 3


def test_a_feed_skips_the_diffs_from_before_the_extract(serve, hourly):
    service, _ = follow(serve, hourly, {"sequence": 9}, time=NOON)
    assert await_diffs(service) == {13, 14, 15}
    assert service.feed()["error"] is None
