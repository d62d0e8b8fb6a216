"""Commands, flags and their environment variables."""

import os
import pty
import re
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from support import pbf, synthetic
from support.folder import DataFolder
from support.paths import REPOSITORY
from support.program import assert_no_sanitizer_report
from support.service import Service

CONTENT = pbf.extract(synthetic.street(123))
NODES = ("--objects", "nodes")


def test_help_and_version(waypost):
    help_text, version = waypost.run("--help"), waypost.run("--version")
    assert (help_text.returncode, version.returncode) == (0, 0)
    assert "serve" in help_text.stdout
    assert "import" in help_text.stdout
    assert re.search(r"\d+\.\d+", version.stdout)
    assert "--listen" in waypost.run("serve", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["frobnicate"], "frobnicate"),
        (["import"], "FILE"),
        (["import", "a.pbf", "--colour"], "--colour"),
        (["import", "a.pbf", "--threads", "-1"], "threads"),
        (["import", "a.pbf", "--memory", "lots"], "memory"),
        (["import", "a.pbf", "--objects", "planets"], "objects"),
        (["import", "a.pbf", "--dataset", "No Good"], "dataset"),
        (["serve", "--listen", "127.0.0.1:99999"], "listen"),
    ],
    ids=str,
)
def test_bad_usage_exits_with_2_and_names_the_fault(arguments, named, waypost, data):
    result = waypost.run(*arguments, env={"WAYPOST_DATA": data})
    assert result.returncode == 2
    assert named in result.stderr


def test_import_names_the_dataset_after_the_file_and_prints_one_line(waypost, data, write_file):
    path = write_file(CONTENT, "andorra-2021.osm.pbf")
    result = waypost.run("import", path, "--data", data, *NODES)
    assert result.returncode == 0
    (summary,) = result.stdout.splitlines()
    assert "123" in summary
    assert "%" not in result.stderr
    assert len(data.places("andorra_2021")) == 123


def test_import_draws_progress_on_a_terminal(waypost, data, write_file):
    screen, terminal = pty.openpty()
    arguments = ["import", write_file(CONTENT), "--data", data, *NODES]
    shown = b""
    with waypost.spawn(*arguments, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        # Linux reports a terminal's end as an error.
        with open(screen, "rb", buffering=0) as output, suppress(OSError):
            while piece := output.read(4096):
                shown += piece
    assert_no_sanitizer_report(shown.decode(errors="replace"))
    assert process.returncode == 0
    assert b"%" in shown


@pytest.mark.parametrize("command", [["import"], ["serve", "--listen", "127.0.0.1:0"]], ids=str)
def test_an_unusable_file_exits_with_1_and_says_why(command, waypost, data, write_file, tmp_path):
    for path, reason in [(tmp_path / "absent.pbf", "absent.pbf"), (write_file(b"<html>"), "HTML")]:
        result = waypost.run(*command, path, "--data", data, *NODES)
        assert result.returncode == 1
        assert reason in result.stdout + result.stderr


def test_serve_imports_its_file_only_when_it_changed(serve, write_file):
    def version_served(content):
        service = serve(write_file(content), *NODES)
        version = service.datasets()["sample"]["version"]
        service.stop()
        return version

    # The two differ in content only, so size cannot tell them apart.
    one, other = (pbf.extract(synthetic.street(5, name=name), codec="raw") for name in "AB")
    first = version_served(one)
    assert version_served(one) == first
    assert version_served(other) != first


def test_a_port_in_use_is_reported(service, waypost, tmp_path):
    address = urlsplit(service.origin).netloc
    result = waypost.run("serve", "--listen", address, "--data", tmp_path / "second")
    assert result.returncode == 1
    assert address in result.stderr


def test_variables_stand_in_for_flags(waypost, data, write_file):
    path = write_file(CONTENT, "extracts/sample.pbf")
    env = {
        "WAYPOST_LISTEN": "127.0.0.1:0",
        "WAYPOST_DATA": data,
        "WAYPOST_IMPORT_ROOT": path.parent,
        "WAYPOST_PART_ROWS": 50,
        "WAYPOST_TOKEN_FILE": write_file(b"a-token-from-the-environment", "token"),
        "WAYPOST_PRIVATE": "true",
    }
    with Service(waypost, "serve", env=env) as service:
        owner = service.with_headers(Authorization="Bearer a-token-from-the-environment")
        assert owner.finish(owner.post_path(path).json(202))["state"] == "done"
        assert service.get("/count").problem(401)
    assert len(data.parts()) >= 3


@pytest.mark.parametrize("variable", ["THREADS", "MEMORY", "DEADLINE", "PART_ROWS", "LISTEN"])
def test_a_bad_variable_is_bad_usage(variable, waypost, data):
    env = {"WAYPOST_LISTEN": "127.0.0.1:0", f"WAYPOST_{variable}": "-"}
    result = waypost.run("serve", "--data", data, env=env)
    assert result.returncode == 2
    assert variable in result.stderr.upper().replace("-", "_")


def test_a_flag_beats_its_variable(waypost, data, write_file):
    arguments = ["import", write_file(CONTENT), "--data", data, "--dataset", "by_flag", *NODES]
    assert waypost.run(*arguments, env={"WAYPOST_DATASET": "by_variable"}).returncode == 0
    assert (len(data.versions("by_flag")), len(data.versions("by_variable"))) == (1, 0)


def test_data_goes_to_the_xdg_folder_by_default(waypost, write_file, tmp_path):
    env = {"XDG_DATA_HOME": tmp_path / "xdg"}
    assert waypost.run("import", write_file(CONTENT), *NODES, env=env).returncode == 0
    assert len(DataFolder(tmp_path / "xdg/waypost").places()) == 123


@pytest.mark.parametrize("url", ["s3://bucket/places", "hdfs://namenode/waypost"])
def test_the_data_folder_is_no_url(url, waypost, write_file, tmp_path, monkeypatch):
    path = write_file(b"name,lat,lon\nA,1,2\n", "shops.csv")
    monkeypatch.chdir(tmp_path)
    result = waypost.run("import", path, "--data", url)
    assert (result.returncode, "--data" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [path]


def test_the_version_is_that_of_the_changelog(waypost):
    newest = re.search(r"(?m)^## (\S+)", (REPOSITORY / "CHANGELOG.md").read_text())[1]
    assert waypost.run("--version").stdout.split()[-1] == newest
