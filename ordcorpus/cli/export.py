"""The command that writes datasets, transcripts and clips."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import ordcorpus.api.corpus
from ordcorpus.analyses.framework.parameters import parameters_of
from ordcorpus.api.hit_options import chosen, hit_parameters
from ordcorpus.cli.declared import LazyCommand, command_parameters, taken_from
from ordcorpus.cli.opening import corpus_options, where_option
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.errors import UsageError

_ON_HITS = hit_parameters(taken=["seed"])


def _parameters() -> list[click.Parameter]:
    from ordcorpus.export.options import ExportOptions

    to, *others = command_parameters(parameters_of(ExportOptions))
    return [
        *corpus_options(),
        click.Argument(["folder"], type=PATH),
        to,
        click.Option(["--query"], metavar="QUERY", help="Export these hits."),
        *others,
        *command_parameters(_ON_HITS),
        where_option(),
        *output_options(),
    ]


@click.command("export", cls=LazyCommand, declare=_parameters)
def export_command(
    corpus: str,
    index: str | None,
    folder: str,
    query: str | None,
    where: tuple[str, ...],
    **options: Any,
) -> None:
    """Write a dataset, transcripts, or WAV clips of hits, into a folder.

    The report names whatever a format could not hold. Source files and recordings are never
    overwritten. A file that fails is refused while the others go on, and the exit status is then 1.
    """
    from ordcorpus.export.options import TARGETS

    is_unsaid = click.get_current_context().get_parameter_source("to") is ParameterSource.DEFAULT
    if is_unsaid and options["format"] in TARGETS:
        raise UsageError(
            f"--format is for the report. For a dataset, write --to {options['format']}; "
            "for the imported files, add --to original"
        )
    output = Output.taken_from(options)
    is_inside = output.path and output.path.resolve().is_relative_to(Path(folder).resolve())
    if options["anonymise"] and is_inside:
        raise UsageError("the report holds the key to the pseudonyms; save it outside the dataset")
    subcorpus = ordcorpus.api.corpus.open(corpus, index=index).where(*where)
    subject = chosen(subcorpus, query, taken_from(options, _ON_HITS), seed=options["seed"])
    output.give_report(subject.export(folder, **options))
