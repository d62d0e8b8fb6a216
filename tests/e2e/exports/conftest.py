"""Fixtures on a real PostgreSQL. Each test has its own database."""

import secrets
from contextlib import ExitStack, closing

import pytest

from support import postgresql
from support.exporting import Exports
from support.pg_database import PgDatabase
from support.proxy import Proxy


@pytest.fixture(scope="session")
def postgres():
    with postgresql.private_server(jit="off") as server:
        yield server


@pytest.fixture
def make_database(postgres):
    with ExitStack() as databases:

        def make(options=""):
            name = f"test_{secrets.token_hex(6)}"
            postgres.sql(f"CREATE DATABASE {name} {options}")
            databases.callback(postgres.sql, f"DROP DATABASE {name} WITH (FORCE)")
            return databases.enter_context(closing(PgDatabase(postgres.url(name))))

        yield make


@pytest.fixture
def database(make_database):
    return make_database()


@pytest.fixture
def database_proxy(database):
    with Proxy(database.url) as proxy:
        yield proxy


@pytest.fixture
def service(database, serve):
    return serve("--postgresql", database.url)


@pytest.fixture
def exports(service):
    return Exports(service, "postgresql")
