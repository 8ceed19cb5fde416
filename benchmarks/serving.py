"""`ordcorpus serve` on loopback, with an account for each user."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measuring import COMMAND
from ordcorpus.service.auth.users import AccountUsers, Role, new_secret


@contextmanager
def served(
    corpora: Mapping[str, object], users: int, role: Role = Role.READ
) -> Iterator[tuple[str, list[str]]]:
    """The service's address, and a token for each user. Corpora are given by their public names."""
    with tempfile.TemporaryDirectory() as folder:
        accounts = Path(folder, "accounts.db")
        group, tokens = AccountUsers(accounts, create=True), []
        for user in (f"user{number}" for number in range(users)):
            group.add(user, new_secret())
            for name in corpora:
                group.set_role(user, name, role)
            tokens.append(group.new_token(user, "benchmark"))
        command = [*COMMAND, "serve", *(f"{name}={place}" for name, place in corpora.items())]
        command += ["--port", "0", "--accounts", str(accounts)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = next(line for line in server.stdout if line.startswith("http"))
                yield address.strip(), tokens
            finally:
                server.terminate()
