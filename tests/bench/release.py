"""The last release, built from the repository's own history, as a peer."""

import functools
import subprocess

from support.paths import REPOSITORY

COMMIT = "aaa9e71"


@functools.cache
def binary():
    folder = REPOSITORY / ".cache/bench" / COMMIT
    if not (folder / "build/waypost").exists():
        archive = subprocess.run(["git", "-C", REPOSITORY, "archive", COMMIT], capture_output=True)
        if archive.returncode != 0:
            raise SystemExit(f"this needs commit {COMMIT}: fetch the whole history")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        for arguments in (["-G", "Ninja", "-B", "build"], ["--build", "build"]):
            subprocess.run(["cmake", *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "build/waypost"
