"""An HTTP client that adds nothing to a request and forgives nothing in a reply."""

import csv
import http.client
import io
import json
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from support.waiting import PATIENCE_S

TOKEN = "correct-horse-battery-staple-0123456789"


def _refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self, status=200):
        assert self.status == status, self.body
        return json.loads(self.body.decode("utf-8"), parse_constant=_refuse_constant)

    def csv(self):
        """The rows, header included."""
        assert self.status == 200, self.body
        assert self.headers.get_content_type() == "text/csv"
        assert self.body.endswith(b"\r\n")
        return list(csv.reader(io.StringIO(self.body.decode("utf-8"), newline=""), strict=True))

    def problem(self, status):
        """Asserts that this is an RFC 9457 problem with that status, and returns its detail."""
        problem = self.json(status)
        assert self.headers.get_content_type() == "application/problem+json"
        assert problem["status"] == status
        assert problem["title"]
        assert problem["detail"]
        return problem["detail"]


def next_link(page):
    return next((link["href"] for link in page.get("links", []) if link["rel"] == "next"), None)


def ids(page):
    return [feature["id"] for feature in page["features"]]


def distances(page):
    return [feature["properties"]["distance_m"] for feature in page["features"]]


def names(page):
    return [feature["properties"]["name"] for feature in page["features"]]


def authorized(client):
    return client.with_headers(Authorization=f"Bearer {TOKEN}")


class Client:
    """Talks to one service only. Each request has its own connection, so threads may share it."""

    def __init__(self, origin, headers=None):
        self.origin = origin
        self._headers = headers or {}

    def with_headers(self, **headers):
        return Client(self.origin, self._headers | headers)

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.origin).netloc, timeout=PATIENCE_S)

    def request(self, method, path, body=None, headers=None, **parameters):
        if parameters:
            path += "?" + urlencode(parameters, doseq=True)
        with closing(self.connect()) as connection:
            connection.request(method, path, body, self._headers | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **parameters):
        return self.request("GET", path, **parameters)

    def delete(self, path):
        return self.request("DELETE", path)

    def follow(self, url):
        assert url.startswith(self.origin + "/"), f"{url} leads away from {self.origin}"
        return self.get(url.removeprefix(self.origin))

    def near(self, lat, lon, **parameters):
        return self.get("/near", lat=lat, lon=lon, **parameters).json()

    def pages(self, lat, lon, **parameters):
        pages = [self.near(lat, lon, **parameters)]
        while link := next_link(pages[-1]):
            assert len(pages) < 1000, "the next links never end"
            pages.append(self.follow(link).json())
        return pages

    def search(self, text, **parameters):
        return self.get("/search", q=text, **parameters).json()

    def count(self, **parameters):
        return self.get("/count", **parameters).json()["count"]

    def groups(self, by, **parameters):
        """Returns the count of all matches, and the groups as (value, count)."""
        answer = self.get("/count", by=by, **parameters).json()
        return answer["count"], [(group["value"], group["count"]) for group in answer["groups"]]

    def sql(self, statement, **parameters):
        body, headers = json.dumps({"sql": statement}), {"Content-Type": "application/json"}
        return self.request("POST", "/sql", body, headers, **parameters)

    def rows(self, statement, **parameters):
        return self.sql(statement, **parameters).json()["rows"]

    def put_regions(self, content, name="zones", **parameters):
        return self.request("PUT", f"/regions/{name}", content, **parameters)

    def datasets(self):
        return {entry["name"]: entry for entry in self.get("/datasets").json()["datasets"]}

    def versions(self, dataset="sample"):
        return self.get(f"/datasets/{dataset}/versions").json()["versions"]

    def roll_back(self, version=None, dataset="sample"):
        body = version and json.dumps({"version": version})
        return self.request("POST", f"/datasets/{dataset}/rollback", body)

    def begin_checkpoint(self, dataset="sample"):
        return self.request("POST", f"/datasets/{dataset}/checkpoint").json(202)

    def checkpoint(self, dataset="sample"):
        """Returns the job, which must succeed."""
        job = self.finish(self.begin_checkpoint(dataset))
        assert job["state"] == "done", job
        return job

    def dataset(self, dataset="sample"):
        return self.get(f"/datasets/{dataset}").json()

    def run_job(self, **members):
        """Sends a JSON job, and returns it once it has ended."""
        return self.finish(self.request("POST", "/jobs", json.dumps(members)).json(202))

    def put_feed(self, dataset="sample", **members):
        return self.request(
            "PUT", f"/datasets/{dataset}/feed", json.dumps({"every": "1s"} | members)
        )

    def feed(self, dataset="sample"):
        return self.get(f"/datasets/{dataset}/feed").json()

    def put_item(self, key, lat, lon, dataset="sample", **properties):
        point = {"type": "Point", "coordinates": [lon, lat]}
        feature = {"type": "Feature", "geometry": point, "properties": properties}
        path = f"/collections/{dataset}/items/{quote(key, safe='')}"
        return self.request("PUT", path, json.dumps(feature))

    def item(self, key, dataset="sample", **parameters):
        return self.get(f"/collections/{dataset}/items/{quote(key, safe='')}", **parameters)

    def tags(self, key, dataset="sample"):
        return json.loads(self.item(key, dataset).json()["properties"]["tags"])

    def position(self, key, dataset="sample"):
        return tuple(reversed(self.item(key, dataset).json()["geometry"]["coordinates"]))

    def patch_item(self, key, patch, dataset="sample"):
        path = f"/collections/{dataset}/items/{quote(key, safe='')}"
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.request("PATCH", path, json.dumps(patch), headers)

    def set_public(self, dataset, public):
        return self.request("PATCH", f"/datasets/{dataset}", json.dumps({"public": public}))

    def attempt(self, content, dataset="sample", **options):
        """Uploads a file with no options but these, and returns the job once it has ended."""
        job = self.request("POST", "/jobs", content, dataset=dataset, **options).json(202)
        return self.finish(job)

    def jobs(self):
        return self.get("/jobs").json()["jobs"]

    def upload(self, content, dataset="sample", **options):
        return self.request("POST", "/jobs", content, dataset=dataset, objects="nodes", **options)

    def post_path(self, path, dataset="sample"):
        body = json.dumps({"path": str(path), "dataset": dataset, "objects": "nodes"})
        return self.request("POST", "/jobs", body, {"Content-Type": "application/json"})

    def submit(self, content, dataset="sample", **options):
        return self.upload(content, dataset, **options).json(202)

    def finish(self, job):
        """Returns the job once it has ended, in whatever state."""
        for _ in range(PATIENCE_S // 10):
            job = self.get(f"/jobs/{job['id']}", wait=10).json()
            if job["state"] not in ("queued", "running"):
                return job
        raise AssertionError(f"the job never ended: {job}")

    def load(self, content, dataset="sample", **options):
        """Imports a file that must succeed and account for all it read, and returns the job."""
        job = self.finish(self.submit(content, dataset, **options))
        assert job["state"] == "done", job
        counts = job["counts"]
        assert counts["read"] == counts["places"] + sum(counts["skipped"].values())
        return job
