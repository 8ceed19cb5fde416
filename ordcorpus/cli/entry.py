"""The `entry` command, which also takes a file of headwords and gives a page."""

import sys
from pathlib import Path
from typing import Any

import click

from ordcorpus.analyses.dictionary.entry import entry
from ordcorpus.cli.opening import opened
from ordcorpus.cli.output import Output
from ordcorpus.cli.parameter_types import FILE
from ordcorpus.cli.queries import analysis_command
from ordcorpus.errors import UsageError
from ordcorpus.results.overwriting import protect_sources


def _run(
    corpus: str,
    expressions: tuple[str, ...],
    index: str | None,
    where: tuple[str, ...],
    file: Path | None,
    encoding: str | None,
    **options: Any,
) -> None:
    if options["limit"] is None and not options["table"]:
        # A page is as long as --top and --groups make it, even on a terminal.
        options["limit"] = sys.maxsize
    output = Output.taken_from(options, has_page=True)
    if file:
        from ordcorpus.formats.tables.word_lists import read_word_list

        if not file.exists():
            raise UsageError(f"there is no file {file}")
        if output.path:
            protect_sources(output.path, None, [file])
        listed, notes = read_word_list(file, encoding)
        expressions += tuple(listed)
        for note in notes:
            click.echo(f"{file}: {note}.", err=True)
    if not expressions:
        raise UsageError("name a headword, or a file of them with --file")
    subcorpus = opened(corpus, index, options).where(*where)
    output.give(subcorpus.entry(expressions, **options))


def _command() -> click.Command:
    usual = analysis_command(entry)
    expressions = click.Argument(["expressions"], nargs=-1, metavar="EXPRESSION...")
    parameters = [expressions if own.name == expressions.name else own for own in usual.params]
    parameters += [
        click.Option(
            ["--file"],
            type=FILE,
            help="A list of headwords: one a line, or a column of a sheet.",
        ),
        click.Option(["--encoding"], metavar="NAME", help="That file's encoding, if not detected."),
    ]
    return click.Command("entry", callback=_run, params=parameters, help=usual.help)


entry_command = _command()
