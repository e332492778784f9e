"""A real PostgreSQL on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.port, self._folder = programs, free_port(), folder
        # It refuses to run as root.
        self._user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        self._made = 0
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=host", "--encoding=UTF8", "--no-locale")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_database(self):
        """The URL of an empty one."""
        self._made += 1
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "host", f"host{self._made}")
        return f"postgresql://host:not-checked@127.0.0.1:{self.port}/host{self._made}"

    def _run(self, program, *arguments):
        environment = os.environ | {"PGDATA": str(self._folder / "data")}
        command = [self.programs / program, *arguments]
        subprocess.run(
            command, check=True, user=self._user, env=environment, cwd=self._folder, stdout=subprocess.DEVNULL
        )


@contextmanager
def running_postgres():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("Needs PostgreSQL: apt-get install postgresql")
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="postgres") as folder:
        server = Postgres(Path(found).resolve().parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
