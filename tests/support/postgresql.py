"""A throwaway PostgreSQL server on the loopback address."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.waiting import PATIENCE


def find_programs():
    """The folder that holds initdb and pg_ctl. Debian keeps them off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).parent if initdb else None


@contextmanager
def running_server(programs):
    """Yield a URL, to which a database's name is to be added."""
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="ordcorpus-pg-") as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *arguments):
            command = [programs / program, "-D", Path(folder, "data"), *arguments]
            subprocess.run(
                command,
                check=True,
                stdout=subprocess.DEVNULL,
                user=user,
                cwd=folder,
                timeout=PATIENCE,
            )

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(f"port={port}\nlisten_addresses='127.0.0.1'\n")
            settings.write("unix_socket_directories=''\nfsync=off\n")
            settings.write(f"statement_timeout={PATIENCE}s\n")
        run("pg_ctl", "-w", "-l", Path(folder, "log"), "start")
        try:
            yield f"postgresql://tester@127.0.0.1:{port}/"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
