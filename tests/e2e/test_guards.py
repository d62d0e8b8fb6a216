"""Safe by default: each guard refuses, and lets the rightful request through."""

from urllib.parse import urlsplit

import pytest

from support import pbf, synthetic
from support.client import TOKEN, authorized, next_link

CONTENT = pbf.extract(synthetic.street(5))
FOREIGN_ORIGIN = "https://elsewhere.example"
READS = ["/near?lat=47&lon=9", "/count", "/datasets", "/datasets/sample"]


@pytest.fixture
def import_root(write_file):
    """A root with links in and out, beside a folder whose name begins the same way."""
    root = write_file(CONTENT, "root/inside.pbf").parent
    outside = write_file(CONTENT, "root-sibling/outside.pbf")
    (root / "link-in.pbf").symlink_to("inside.pbf")
    (root / "link-out.pbf").symlink_to(outside)
    (root / "folder-out").symlink_to(outside.parent)
    return root


def test_path_jobs_are_off_without_an_import_root(service, import_root):
    assert "--import-root" in service.post_path(import_root / "inside.pbf").problem(403)


def test_path_jobs_cannot_leave_the_import_root(serve, import_root):
    service = serve("--import-root", import_root)
    for path in [
        import_root.parent / "root-sibling/outside.pbf",
        import_root / "../root-sibling/outside.pbf",
        "../root-sibling/outside.pbf",
        "link-out.pbf",
        "folder-out/outside.pbf",
        # Any other answer would tell which files exist out there.
        "../root-sibling/absent.pbf",
    ]:
        assert service.post_path(path).problem(403), path
    assert service.jobs() == []


def test_links_that_stay_inside_the_root_are_followed(serve, import_root, tmp_path):
    (tmp_path / "alias").symlink_to(import_root)
    service = serve("--import-root", tmp_path / "alias")
    assert service.finish(service.post_path("link-in.pbf").json(202))["state"] == "done"


@pytest.mark.parametrize(
    "credentials", [None, "Bearer", "Bearer wrong", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x"]
)
def test_jobs_and_writes_need_the_token(credentials, serve, token_file):
    service = serve("--token-file", token_file)
    job = authorized(service).load(CONTENT)
    stranger = service.with_headers(Authorization=credentials) if credentials else service

    for method, path in [
        ("POST", "/jobs?dataset=other"),
        ("PUT", "/jobs/other.pbf"),
        ("GET", "/jobs"),
        ("GET", f"/jobs/{job['id']}"),
        ("DELETE", f"/jobs/{job['id']}"),
        ("DELETE", "/datasets/sample"),
    ]:
        reply = stranger.request(method, path)
        assert reply.problem(401)
        assert reply.headers["WWW-Authenticate"].startswith("Bearer")
    assert len(authorized(service).jobs()) == 1
    assert service.count() == 5
    assert TOKEN not in service.log() + service.output()


def test_private_extends_the_token_to_reads(serve, token_file):
    service = serve("--token-file", token_file, "--private")
    authorized(service).load(CONTENT)
    for path in READS:
        assert service.get(path).problem(401)
        assert authorized(service).get(path).status == 200


@pytest.mark.parametrize(
    "flags",
    [
        ["--listen", "0.0.0.0:0"],
        ["--listen", "[::]:0"],
        ["--listen", "127.0.0.1:0", "--public-url", "https://maps.example"],
        ["--listen", "127.0.0.1:0", "--private"],
    ],
    ids=" ".join,
)
def test_it_will_not_start_exposed_without_a_token(flags, waypost, data):
    result = waypost.run("serve", "--data", data, *flags)
    assert result.returncode in (1, 2)
    assert "--token-file" in result.stderr


def test_an_empty_token_file_is_refused(waypost, data, token_file):
    token_file.write_text("\n")
    flags = ["--data", data, "--listen", "127.0.0.1:0", "--token-file", token_file]
    result = waypost.run("serve", *flags)
    assert result.returncode in (1, 2)
    assert "token" in result.stderr


def test_other_origins_can_neither_read_nor_write(service):
    service.with_headers(Origin=service.origin).load(CONTENT)
    for origin in (FOREIGN_ORIGIN, "null", "http://127.0.0.1:1", service.origin + ".example"):
        foreign = service.with_headers(Origin=origin)
        replies = [foreign.get(path) for path in READS]
        replies += [foreign.request("POST", "/jobs"), foreign.delete("/datasets/sample")]
        for reply in replies:
            assert reply.problem(403)
            assert "Access-Control-Allow-Origin" not in reply.headers
    assert len(service.jobs()) == 1
    assert service.count() == 5


def test_cors_lets_one_origin_read_but_not_write(serve):
    service = serve("--cors", FOREIGN_ORIGIN)
    service.load(CONTENT)
    friend = service.with_headers(Origin=FOREIGN_ORIGIN)

    reply = friend.get("/count")
    assert reply.json()["count"] == 5
    assert reply.headers["Access-Control-Allow-Origin"] == FOREIGN_ORIGIN
    assert "Origin" in ",".join(reply.headers.get_all("Vary", []))
    assert friend.request("POST", "/jobs").problem(403)
    assert friend.delete("/datasets/sample").problem(403)
    assert service.with_headers(Origin="https://third.example").get("/count").problem(403)


def test_without_a_token_only_loopback_host_names_are_answered(service):
    port = urlsplit(service.origin).port
    for host in ("rebound.example", "localhost.example", "127.0.0.1.example"):
        rebound = service.with_headers(Host=f"{host}:{port}")
        assert rebound.get("/datasets").problem(403)
        assert rebound.request("POST", "/jobs").problem(403)
    assert service.with_headers(Host=f"localhost:{port}").datasets() == {}


def test_with_a_token_any_host_is_answered_but_not_any_origin(serve, token_file):
    service = authorized(serve("--token-file", token_file))
    assert service.with_headers(Host="maps.example").datasets() == {}
    assert service.with_headers(Origin=FOREIGN_ORIGIN).get("/datasets").problem(403)


def test_the_public_url_is_the_own_origin_and_the_base_of_links(serve, token_file):
    service = serve("--token-file", token_file, "--public-url", "https://maps.example/waypost")
    proxied = authorized(service).with_headers(Origin="https://maps.example")
    proxied.load(CONTENT)
    assert next_link(proxied.near(47, 9, limit=1)).startswith("https://maps.example/waypost/near?")
