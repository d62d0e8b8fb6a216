"""Earlier releases, built from the repository's own history."""

import functools
import subprocess

from support.paths import REPOSITORY

COMMIT = "aaa9e71"
LAST_COMMIT = "dc66e4a"


@functools.cache
def binary(commit=COMMIT):
    folder = REPOSITORY / ".cache/bench" / commit
    if not (folder / "build/waypost").exists():
        archive = subprocess.run(["git", "-C", REPOSITORY, "archive", commit], capture_output=True)
        if archive.returncode != 0:
            raise SystemExit(f"this needs commit {commit}: fetch the whole history")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        packages = f"-DNPM_DIR={REPOSITORY / '.cache/npm'}"
        for arguments in (["-G", "Ninja", "-B", "build", packages], ["--build", "build"]):
            subprocess.run(["cmake", *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "build/waypost"
