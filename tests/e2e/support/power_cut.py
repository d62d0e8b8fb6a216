"""Replays a trace of file operations, to tell what a power cut could have undone at each moment.

It assumes no more than POSIX promises: content lasts once its file is synced, and a name once its
folder is.
"""

from collections import Counter
from pathlib import Path


class _Unsynced:
    def __init__(self):
        self.contents, self.names = set(), set()

    def apply(self, operation, path, former):
        if operation == "write":
            self.contents.add(path)
        elif operation == "sync":
            self.contents.discard(path)
            self.names = {name for name in self.names if name.parent != path}
        elif operation in ("create", "remove", "rename"):
            self.names.add(path)
            self.contents.discard(path)
            if former in self.contents:
                self.contents.add(path)

    def among(self, paths):
        """Those of the paths, and of the folders that lead to them, that could be lost."""
        needed = {each for path in paths for each in (path, *path.parents)}
        return sorted(map(str, needed & (self.contents | self.names)))


def assert_survives(trace, data, job):
    """Checks each promise that was made about an uploaded job, which is now the published one."""
    store = data.path / "store"
    current = store / job["dataset"] / "CURRENT"
    version = [*data.parts(job["dataset"]).values()]
    version.append(current.parent / job["version"] / "manifest.json")
    upload = data.path / "work" / job["id"] / "upload"
    # SQLite commits by removing its rollback journal.
    journal = [data.path / "jobs.sqlite", data.path / "jobs.sqlite-journal"]
    unsynced, checked = _Unsynced(), Counter()
    recorded = False

    for operation, *paths in trace:
        path, former = map(Path, paths)
        if (operation, paths[0]) == ("reply", "202"):
            assert unsynced.among([upload]) == [], "the upload could be lost after its 202"
            assert recorded, "the job could be forgotten after its 202"
            checked["accepted"] += 1
        elif operation == "rename" and path.is_relative_to(store):
            assert former not in unsynced.contents, f"{path} could appear without its content"
            if path == current:
                assert unsynced.among(version) == [], "the commit could outlast its version"
                checked["committed"] += 1
        elif (operation, path) == ("remove", upload):
            assert checked["committed"], "the upload went before the commit"
            assert unsynced.among([current]) == [], "the upload went before the commit was safe"
            checked["ended"] += 1
        unsynced.apply(operation, path, former)
        if path == upload and operation == "create":
            checked["written"] = 0
        checked["written"] += (operation, path) == ("write", journal[0])
        # By the time of the 202 the job's thread may be writing its next state.
        recorded |= bool(checked["written"]) and not unsynced.among(journal)
    assert checked["committed"], "the trace shows no commit"
    return +checked


def unsynced_at_replies(trace, status, needed):
    """For each reply with this status, what of the path a power cut could still have undone."""
    unsynced, found = _Unsynced(), []
    for operation, *paths in trace:
        if (operation, paths[0]) == ("reply", status):
            found.append(unsynced.among([needed]))
        unsynced.apply(operation, *map(Path, paths))
    return found
