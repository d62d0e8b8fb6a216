"""Engines that read /iceberg, set up so that they ask nothing but the servers of the tests."""

import importlib.resources
import sys

from pyiceberg.catalog.rest import RestCatalog

from support import recipes, s3
from support.paths import REPOSITORY

EXTENSIONS = ("avro", "httpfs", "iceberg", "spatial")
SPARK = REPOSITORY / ".cache/spark-iceberg"


def catalog_of(service, bucket=None, **settings):
    if bucket:
        settings |= {
            "s3.endpoint": bucket.server.url,
            "s3.access-key-id": s3.KEY,
            "s3.secret-access-key": s3.SECRET,
            "s3.region": "us-east-1",
        }
    return RestCatalog("lake", uri=f"{service.origin}/iceberg", **settings)


def duckdb_setup(folder):
    """Statements that load the extensions from their packages, which DuckDB would download."""
    files = (
        next(importlib.resources.files(f"duckdb_extension_{name}").rglob("*.duckdb_extension"))
        for name in EXTENSIONS
    )
    settings = f"SET autoinstall_known_extensions = false; SET extension_directory = '{folder}';"
    return settings + "".join(f"INSTALL '{file}'; LOAD {file.stem};" for file in files)


def run_recipe(heading, service, version, folder, then="", **variables):
    """Runs the manual's code, and then some more in the same process. Returns the lines."""
    (code,) = recipes.blocks(heading, "lake.md")
    variables |= {"CATALOG": f"{service.origin}/iceberg", "VERSION": version}
    if heading == "DuckDB":
        code = f"import duckdb\nduckdb.execute({duckdb_setup(folder)!r})\n{code}"
    if heading == "Spark":
        variables |= recipes.spark_variables(SPARK, folder)
    (folder / "recipe.py").write_text(code + then)
    output = recipes.shell('"$PYTHON" recipe.py', folder, PYTHON=sys.executable, **variables)
    return output.splitlines()
