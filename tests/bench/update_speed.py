"""A large diff that makes a whole version, beside osmium and a new import."""

import random
import subprocess
import threading

from measuring import WAYPOST, alternate, report, report_ceiling, report_ratio, timed
from support.histories import Object, diff
from support.service import serve_folder

CHANGES = 50_000


def random_changes(pbf, rng):
    """Moves and retags nodes from all over the file. Most of them are in outlines."""
    command = f"osmium cat -t node -f opl,add_metadata=version {pbf} | awk 'NR % 500 == 0'"
    lines = subprocess.check_output(command, shell=True, text=True).splitlines()
    for line in rng.sample(lines, min(CHANGES, len(lines))):
        fields = {field[0]: field[1:] for field in line.split()}
        point = (float(fields["y"]) + 1e-5, float(fields["x"]))
        tags = {"amenity": "cafe"} if rng.random() < 0.1 else {}
        action = "delete" if rng.random() < 0.05 else "modify"
        yield Object("n", int(fields["n"]), int(fields["v"]) + 1, tags, point, action)


def compare_diff(setting, service):
    changes, applied = setting.scratch / "a.osc.gz", setting.scratch / "applied.osm.pbf"
    changes.write_bytes(diff(random_changes(setting.pbf.resolve(), random.Random(setting.seed))))

    def apply():
        """A diff that was applied before would cost nothing, so this goes back first."""
        if len(service.versions("kept")) > 1:
            service.roll_back(first, "kept").json()
        return timed(lambda: job(changes, "kept"))()

    def job(path, dataset, **options):
        done = service.run_job(path=str(path.resolve()), dataset=dataset, **options)
        assert done["state"] == "done", done

    def keep_asking():
        while not over.wait(0.05):
            statuses.add(service.get("/near", dataset="kept", lat=50, lon=10).status)

    job(setting.pbf, "kept", updatable=True)
    first = service.versions("kept")[0]["version"]
    over, statuses = threading.Event(), set()
    asker = threading.Thread(target=keep_asking, daemon=True)
    asker.start()
    osmium = ["osmium", "apply-changes", setting.pbf, changes, "-O", "-o", applied]
    ours, applying, importing = alternate(
        setting.rounds,
        apply,
        timed(lambda: subprocess.run(osmium, check=True)),
        timed(lambda: job(applied, "plain")),
    )
    over.set()
    asker.join()
    assert statuses == {200}
    assert service.count(dataset="kept") == service.count(dataset="plain")
    report("the diff", ours, "s")
    report("osmium apply-changes", applying, "s")
    report("a plain import", importing, "s")
    both = [a + b for a, b in zip(applying, importing, strict=True)]
    shares = [a / b for a, b in zip(ours, importing, strict=True)]
    met = report_ratio("against osmium and an import", both, ours, 4)
    return report_ceiling("times a plain import", shares, "x", 1.3) and met


def run(setting):
    with serve_folder(WAYPOST, setting.scratch / "data", "--import-root", "/") as service:
        return compare_diff(setting, service)
