"""The `user` command. The service's libraries load only when it runs."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import FILE
from ordcorpus.errors import UsageError

if TYPE_CHECKING:
    from ordcorpus.service.auth.users import AccountUsers


def accounts_option(*, required: bool) -> Callable[[Any], Any]:
    return click.option(
        "--accounts",
        type=FILE,
        required=required,
        envvar="ORDCORPUS_ACCOUNTS",
        show_envvar=True,
        help="The file of a group's accounts.",
    )


@click.group("user")
def user_command() -> None:
    """Manage the accounts of a group's service. Changes hold at once."""


def _group(accounts: Path, *, create: bool = False) -> "AccountUsers":
    from ordcorpus.service.auth.users import AccountUsers

    return AccountUsers(accounts, create=create)


def _password() -> str:
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    # Windows would decode a pipe by a code page, and so set a password that nobody typed.
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise UsageError("a password from a pipe must be in UTF-8; or type it when asked") from None


@user_command.command("add")
@click.argument("name")
@accounts_option(required=True)
def _add(name: str, accounts: Path) -> None:
    """Add a user, who has no role yet. The password is asked for, or read from a pipe."""
    _group(accounts, create=True).add(name, _password())
    click.echo(f"Added {name}. Give them a role: ordcorpus user role {name} CORPUS read", err=True)


@user_command.command("password")
@click.argument("name")
@accounts_option(required=True)
def _set_password(name: str, accounts: Path) -> None:
    """Set a new password, and log the user out everywhere."""
    _group(accounts).set_password(name, _password())
    click.echo(f"Changed the password of {name}.", err=True)


@user_command.command("role")
@click.argument("name")
@click.argument("corpus")
@click.argument("role")
@accounts_option(required=True)
def _set_role(name: str, corpus: str, role: str, accounts: Path) -> None:
    """Give a role in a corpus: read, listen, annotate, administer or none.

    CORPUS is the name that it is served under, such as speech for speech.ordc.
    """
    from ordcorpus.service.auth.users import Role

    corpus = Path(corpus).name.removesuffix(".ordc")
    _group(accounts).set_role(name, corpus, None if role.lower() == "none" else Role.named(role))
    click.echo(f"The role of {name} in {corpus} is {role.lower()}.", err=True)


@user_command.command("token")
@click.argument("name")
@click.argument("label")
@accounts_option(required=True)
def _new_token(name: str, label: str, accounts: Path) -> None:
    """Print a new API token. It is shown only now; its label is for revoking it."""
    click.echo(_group(accounts).new_token(name, label))


@user_command.command("revoke")
@click.argument("name")
@click.argument("label")
@accounts_option(required=True)
def _revoke(name: str, label: str, accounts: Path) -> None:
    """Revoke the API token with this label."""
    _group(accounts).revoke_token(name, label)
    click.echo(f"Revoked the token {label} of {name}.", err=True)


@user_command.command("remove")
@click.argument("name")
@accounts_option(required=True)
def _remove(name: str, accounts: Path) -> None:
    """Remove a user, with their roles and tokens."""
    _group(accounts).remove(name)
    click.echo(f"Removed {name}.", err=True)


@user_command.command("list", params=output_options())
@accounts_option(required=True)
def _list(accounts: Path, **options: Any) -> None:
    """List the users, their roles, and the labels of their tokens."""
    import pyarrow as pa

    from ordcorpus.results.result import Result

    output, users = Output.taken_from(options), _group(accounts).accounts()
    columns = {
        "user": [user.name for user in users],
        "roles": [", ".join(map("=".join, user.roles.items())) for user in users],
        "tokens": [", ".join(user.tokens) for user in users],
    }
    output.give(Result(pa.table(columns), inputs=(accounts,)))
