"""The commands that make new transcripts of old ones: `convert` and `edit`."""

from dataclasses import replace
from typing import Any

import click

import ordcorpus.api.corpus
from ordcorpus.analyses.framework.parameters import parameters_of
from ordcorpus.cli.declared import LazyCommand, command_parameters
from ordcorpus.cli.opening import index_option, where_option
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.errors import UsageError
from ordcorpus.store.location import names_a_corpus

_FOR_FILES = ("into", "overwrite", "encoding", "text_column")


def _convert_parameters() -> list[click.Parameter]:
    from ordcorpus.export.converting.converter import convert

    return [
        click.Argument(["source"], type=PATH, metavar="IN"),
        click.Argument(["target"], type=PATH, metavar="OUT"),
        *command_parameters(option for option in parameters_of(convert) if not option.required),
        *output_options(),
    ]


@click.command("convert", cls=LazyCommand, declare=_convert_parameters)
def convert_command(source: str, target: str, **options: Any) -> None:
    """Turn transcripts into ELAN, Praat, CHAT or subtitle files.

    IN is a file, a folder or a pattern. OUT is a file, whose extension says the format, or a
    folder. The report names whatever the new format could not hold. A file that fails is refused
    while the others go on, and the exit status is then 1.
    """
    from ordcorpus.export.converting.converter import convert

    Output.taken_from(options).give_report(convert(source, target, **options))


def _edit_parameters() -> list[click.Parameter]:
    from ordcorpus.export.editing.editor import edit, edit_corpus

    declared = {p.name: p for function in (edit, edit_corpus) for p in parameters_of(function)}
    return [
        click.Argument(["paths"], type=PATH, nargs=-1, required=True, metavar="PATH..."),
        click.Option(
            ["--replace"],
            nargs=2,
            multiple=True,
            metavar="OLD NEW",
            help="Replace this text in the labels. Repeatable.",
        ),
        *command_parameters(p for name, p in declared.items() if name != "replace"),
        where_option(),
        index_option(),
        *output_options(),
    ]


@click.command("edit", cls=LazyCommand, declare=_edit_parameters)
def edit_command(
    paths: tuple[str, ...], where: tuple[str, ...], index: str | None, **options: Any
) -> None:
    """Replace labels, and rename, copy or drop tiers, in ELAN and Praat files and in tables.

    On its own, it only shows the changes. --into writes the files into another folder, and if
    PATH is a corpus, --apply stores them as new versions. The files that are named are never
    changed. --table changes lists each change.
    """
    from ordcorpus.export.editing.editor import edit, edit_corpus

    output = Output.taken_from(options)
    is_preview = not (options["into"] or options["apply"])
    if not any(map(names_a_corpus, paths)):
        if options.pop("apply") or where or index:
            raise UsageError("--apply, --where and --index are for a corpus; for files, use --into")
        report = edit(*paths, **options)
    elif len(paths) > 1:
        raise UsageError("name either one corpus, or files and folders")
    elif any([options.pop(name) for name in _FOR_FILES]):  # noqa: C419
        raise UsageError(
            "--into, --overwrite, --encoding and --text-column are not for a corpus; use --apply"
        )
    else:
        chosen = ordcorpus.api.corpus.open(paths[0], index=index).where(*where)
        report = edit_corpus(chosen._subject(), **options)
    if is_preview and output == Output("table") and len(report.side("changes")):
        output.give(replace(report.side("changes"), notes=()))
        click.echo()
    output.give_report(report)
