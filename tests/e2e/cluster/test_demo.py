"""Florists from Hive on the map, and the one command that starts it all."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import extracts
from support.client import Client, ids, names
from support.cluster import LAUNCHER, START_WITHIN_S
from support.paths import REPOSITORY
from support.program import Program
from support.service import ANNOUNCEMENT
from support.waiting import eventually


def assert_shows_florists_from_hive(client, page):
    florists = client.near(60.1699, 24.9384, tag="shop=florist")
    assert (florists["engine"], ids(florists)[0]) == ("hive", "n6049453042")
    page.goto(f"{client.origin}/?dataset=helsinki&lat=60.1699&lon=24.9384&tag=shop=florist")
    expect(page.locator("#places > tr")).to_have_count(len(ids(florists)))
    expect(page.locator("#places > tr").first).to_contain_text(names(florists)[0])
    expect(page.locator("#engine-used")).to_contain_text("hive")


def cluster_folder(launcher):
    return Path(re.search(r"logs are in (.*)", launcher.log())[1])


def process_ids(launcher):
    """Of the four servers and the launcher."""
    pids = [int(file.read_text()) for file in cluster_folder(launcher).glob("*.pid")]
    assert len(pids) == 5
    return pids


def is_alive(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_the_map_shows_florists_from_hive(serve_cluster, page):
    assert_shows_florists_from_hive(serve_cluster(extracts.helsinki()), page)


@pytest.mark.exhaustive
def test_run_cluster_in_a_fresh_clone_until_ctrl_c(tmp_path, spawn, tiles, page):
    clone = tmp_path / "waypost"
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
    flags = ["--cluster", "--listen", "127.0.0.1:0", "--tile-url", tiles.url_template]
    run = spawn(*flags, program=Program(clone / "run", checks={}), start_new_session=True)
    run.await_output("Waypost is at", START_WITHIN_S)
    assert_shows_florists_from_hive(Client(ANNOUNCEMENT.search(run.output())[1]), page)
    pids = process_ids(run)

    os.killpg(run.pid, signal.SIGINT)
    run.finish()
    assert not any(map(is_alive, pids))
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)
    assert not cluster_folder(run).exists()
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""


@pytest.mark.slow
def test_the_servers_do_not_outlive_a_killed_launcher(spawn, tmp_path):
    command = ["sh", "-c", "echo started; exec sleep infinity"]
    launcher = spawn(*command, program=Program(LAUNCHER), env={"TMPDIR": tmp_path})
    launcher.await_output("started", START_WITHIN_S)
    pids = process_ids(launcher)
    assert all(map(is_alive, pids))
    launcher.kill()
    eventually(lambda: not any(map(is_alive, pids)), "every server has ended")
