"""The `serve` command. The service's libraries load only when it runs."""

import os
from pathlib import Path

import click

from ordcorpus.cli.opening import memory_option
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.cli.users import accounts_option
from ordcorpus.errors import UsageError
from ordcorpus.util.paths import output_path
from ordcorpus.util.resources import Resources


@click.command("serve")
@click.argument("corpora", type=PATH, nargs=-1, metavar="[CORPUS]...")
@click.option(
    "--folder",
    type=PATH,
    metavar="FOLDER",
    help="Serve the corpora in it, and let new ones be made there.  "
    "[default without a CORPUS: Documents/ordcorpus]",
)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8000, if free]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@accounts_option(required=False)
@click.option(
    "--media",
    type=PATH,
    multiple=True,
    metavar="[NAME=]FOLDER",
    help="A corpus's recordings. Repeatable.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(1),
    metavar="SECONDS",
    help="How long a query may run.  [default: 120]",
)
@click.option(
    "--upload-limit",
    type=click.IntRange(1),
    metavar="MB",
    help="How large an upload may be.  [default: 50]",
)
def serve_command(
    corpora: tuple[str, ...],
    folder: str | None,
    port: int | None,
    host: str,
    accounts: Path | None,
    media: tuple[str, ...],
    time_limit: float | None,
    memory: str | None,
    upload_limit: int | None,
) -> None:
    """Serve corpora to a browser and to programs. NAME=CORPUS gives one another name."""
    from platformdirs import user_documents_path

    from ordcorpus.service.auth.users import new_secret
    from ordcorpus.service.server import serve
    from ordcorpus.service.settings import Limits, ServiceSettings, corpora_in, served_corpora

    limits = Limits(
        time_limit or Limits.seconds,
        Resources.of(memory, None).memory,
        upload_limit * 1_000_000 if upload_limit else Limits.upload,
    )
    token = None if accounts else os.environ.get("ORDCORPUS_TOKEN", "").strip() or new_secret()
    if token and not (token.isascii() and token.isprintable()):
        raise UsageError("ORDCORPUS_TOKEN may have only Latin letters, digits and signs")
    home = (
        output_path(folder) if folder else None if corpora else user_documents_path() / "ordcorpus"
    )
    served = served_corpora([*corpora, *(corpora_in(home) if home else ())], media)
    settings = ServiceSettings(served, token, accounts, limits, home and home.absolute())
    serve(settings, host, port, click.echo)


serve_command.params.append(memory_option())
