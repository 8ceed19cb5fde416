"""An argument's values, where a command also takes them from a file."""

from pathlib import Path
from typing import Any

import click

from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.cli.parameter_types import FILE
from ordcorpus.errors import UsageError
from ordcorpus.messages import COMMAND_LINE
from ordcorpus.results.overwriting import protect_sources


def file_options(parameter: Parameter) -> list[click.Parameter]:
    text = f"A list of {parameter.help.listed_in_file}s: one a line, or a column of a sheet."
    return [
        click.Option(["--file"], type=FILE, help=text),
        click.Option(["--encoding"], metavar="NAME", help="That file's encoding, if not detected."),
    ]


def typed_and_listed(
    parameter: Parameter, options: dict[str, Any], output: Path | None
) -> list[str]:
    """Takes `file_options` out of `options`."""
    values = list(options[parameter.name])
    file, encoding = options.pop("file"), options.pop("encoding")
    if file:
        from ordcorpus.formats.tables.word_lists import read_word_list

        if not file.exists():
            raise UsageError(f"there is no file {file}")
        if output:
            protect_sources(output, None, [file])
        listed, notes = read_word_list(file, encoding)
        values += listed
        for note in notes:
            click.echo(f"{file}: {COMMAND_LINE(note)}.", err=True)
    if not values:
        raise UsageError(f"name a {parameter.help.listed_in_file}, or a file of them with --file")
    return values
