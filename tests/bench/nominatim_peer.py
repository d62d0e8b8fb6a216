"""A real Nominatim on a private PostgreSQL, asked through its Python library."""

import asyncio
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from support import postgresql

SETTINGS = {"shared_buffers": "256MB", "jit": "off", "maintenance_work_mem": "256MB"}


class Nominatim:
    def __init__(self, api, import_s, website):
        self._api, self.import_s, self._website = api, import_s, website

    def reply(self, route, parameters):
        """The body that its web application gives."""
        return self._website.simulate_get(f"/{route}", params=parameters).content

    def seconds_for(self, texts):
        """It has no batches, so it is asked for four texts at a time, with no HTTP between."""

        async def ask_all():
            async with NominatimAPIAsync(self._api.config.project_dir) as api:

                async def ask_some(some):
                    for text in some:
                        await api.search(text, max_results=1, address_details=True)

                await ask_some(texts[:10])
                start = time.perf_counter()
                await asyncio.gather(*(ask_some(texts[i::4]) for i in range(4)))
                return time.perf_counter() - start

        from nominatim_api import NominatimAPIAsync

        return asyncio.run(ask_all())

    def search(self, text, lat, lon):
        """The ids, names and addresses of the first five answers. A box is how it takes a hint."""
        box = (lon - 0.02, lat - 0.02, lon + 0.02, lat + 0.02)
        results = self._api.search(text, max_results=5, viewbox=box)
        return [
            {
                "id": "".join(map(str, result.osm_object or ())).lower(),
                "tags": (result.names or {})
                | {f"addr:{k}": v for k, v in (result.address or {}).items()},
            }
            for result in results
        ]


@contextmanager
def imported(pbf, folder):
    # They are installed only for the benchmarks that need them.
    from falcon.testing import TestClient
    from nominatim_api import NominatimAPI
    from nominatim_api.server.falcon.server import get_application

    folder.mkdir()
    with postgresql.private_server(**SETTINGS) as server:
        server.sql('CREATE USER "www-data"')
        login = (
            f"host=127.0.0.1;port={server.port};user={postgresql.USER};password={server.password}"
        )
        (folder / ".env").write_text(f'NOMINATIM_DATABASE_DSN="pgsql:dbname=nominatim;{login}"\n')
        program = Path(sys.executable).with_name("nominatim")
        command = [program, "import", "--osm-file", pbf.resolve(), "--offline", "--no-updates"]
        start = time.perf_counter()
        server.client(*command, "--project-dir", folder)
        import_s = time.perf_counter() - start
        with NominatimAPI(folder) as api:
            yield Nominatim(api, import_s, TestClient(get_application(folder)))
