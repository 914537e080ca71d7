"""A private PostgreSQL server, from the binaries installed on this machine."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path


def binaries():
    """The folder that holds initdb, if there is one."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class Postgres:
    """Listens on a socket in its own folder. `durable` keeps fsync on, as measurements need."""

    def __init__(self, durable=False, within=None):
        self.folder = Path(tempfile.mkdtemp(prefix="agentcoder-pg-", dir=within))
        self._user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        self._options = f"-c listen_addresses= -k {self.folder} -c fsync={'on' if durable else 'off'}"
        self.url = f"postgresql://postgres@/postgres?host={self.folder}"

    def __enter__(self):
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"
        )
        self.start()
        return self

    def __exit__(self, *error):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", self._options)

    def stop(self):
        """As a crash does: no connection is told, and the next start recovers."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def revive(self):
        """Start it again if it gave up, as it does when it cannot write its log of changes."""
        with suppress(subprocess.CalledProcessError):
            return self._run("pg_ctl", "status")
        return self.start()

    def emptied(self):
        """The URL of the one database, with nothing left in it. This is far quicker than a new one."""
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("DROP SCHEMA IF EXISTS public, dbos CASCADE; CREATE SCHEMA public")
        return self.url

    def _run(self, program, *arguments):
        command = [binaries() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)
