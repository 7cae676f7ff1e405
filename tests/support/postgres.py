"""A PostgreSQL server of the tests' own, on loopback, with a password and a database a test."""

import itertools
import os
import socket
import subprocess
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from .needs import require

PASSWORD = "s3cret/Of+the:team"
# PostgreSQL refuses to run as root. In a user namespace, root's files stay within its reach.
NOT_ROOT = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]


class Postgres:
    def __init__(self, folder, durable=False):
        programs = os.environ.get("MOOT_TEST_POSTGRES")
        require(programs, "MOOT_TEST_POSTGRES, the folder that .ci/install-postgres filled")
        require(find_spec("dbos") and find_spec("psycopg"), "the extra `team`")
        self._programs, self._data = Path(programs, "bin"), folder / "data"
        self._numbers = itertools.count()
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        (secret := folder / "password").write_text("admin")
        # A language's own order of words, as most servers have.
        locale = ("--locale=C", "--locale-provider=icu", "--icu-locale=en-US-u-ka-shifted")
        self._run(
            "initdb", "-Uadmin", f"--pwfile={secret}", "-Ascram-sha-256", "-EUTF8", "-N", *locale
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                f"unix_socket_directories = ''\nfsync = {'on' if durable else 'off'}\n"
            )
        self.start()
        self.sql(f"CREATE ROLE team LOGIN PASSWORD '{PASSWORD}'")

    def start(self):
        self._run("pg_ctl", "start", "--log", self._data / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def url(self, database):
        return f"postgresql://team:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def database(self, options=""):
        """The URL of a new database, whose owner is no superuser."""
        name = f"db{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER team {options}")
        return self.url(name)

    def sql(self, statement, url="/postgres"):
        import psycopg

        login = {"user": "admin", "password": "admin", "dbname": url.rpartition("/")[2]}
        with psycopg.connect(host="127.0.0.1", port=self.port, autocommit=True, **login) as db:
            done = db.execute(statement)
            return done.fetchall() if done.description else None

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        done = subprocess.run(NOT_ROOT * (os.getuid() == 0) + command, capture_output=True)
        assert done.returncode == 0, done.stderr


@contextmanager
def running(folder, **options):
    server = Postgres(folder, **options)
    try:
        yield server
    finally:
        server.stop()
