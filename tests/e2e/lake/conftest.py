"""Fixtures on S3. Each test has its own bucket."""

import pytest

from support.s3 import MINIO, Bucket, Gateway, S3Server


@pytest.fixture(scope="session", params=["moto", pytest.param("minio", marks=pytest.mark.slow)])
def s3_server(request, tmp_path_factory):
    if request.param == "minio" and not MINIO.exists():
        pytest.skip("needs micromamba on PATH, with which tests/run installs MinIO")
    with S3Server(request.param, tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(s3_server):
    return Bucket(s3_server)


@pytest.fixture
def gateway(s3_server):
    with Gateway(s3_server) as running:
        yield running


@pytest.fixture
def serve_s3(bucket, gateway, serve, tmp_path):
    """Each service has a data folder of its own, unless it is given another's name."""
    numbers = iter(range(1000))

    def start(*flags, name=None, env=None, **options):
        folder = tmp_path / (name or f"service-{next(numbers)}")
        env = bucket.env(gateway) | (env or {})
        return serve("--s3", bucket.url, "--data", folder, *flags, env=env, **options)

    return start
