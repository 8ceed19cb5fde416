"""The commands for annotators: `check`, `agreement` and `coverage`."""

from collections.abc import Callable
from typing import Any

import click

import ordcorpus.api.corpus
from ordcorpus.analyses.framework.parameters import parameters_of
from ordcorpus.cli.declared import LazyCommand, command_parameters
from ordcorpus.cli.opening import index_option, where_option
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.errors import UsageError
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.store.location import names_a_corpus


def _corpus_among(
    paths: tuple[str, ...], where: tuple[str, ...], index: str | None, options: dict[str, Any]
) -> Subcorpus | None:
    """The corpus that the paths name, if any. Then `options` loses what is only for files."""
    if not any(map(names_a_corpus, paths)):
        if where or index:
            raise UsageError("--where and --index are for a corpus, and these are files")
        return None
    if len(paths) > 1:
        raise UsageError("name either one corpus, or files and folders")
    for name in ("encoding", "text_column"):
        if options.pop(name, None):
            cause = "a corpus's files are read as they were imported; leave out --"
            raise UsageError(cause + name.replace("_", "-"))
    return ordcorpus.api.corpus.open(paths[0], index=index).where(*where)._subject()


def _on_files_or_corpus(function: Callable[..., Any]) -> list[click.Parameter]:
    return [
        click.Argument(["paths"], type=PATH, nargs=-1, required=True, metavar="PATH..."),
        *command_parameters(parameters_of(function)),
        where_option(),
        index_option(),
        *output_options(),
    ]


def _check_parameters() -> list[click.Parameter]:
    from ordcorpus.checks.checking import check

    return _on_files_or_corpus(check)


@click.command("check", cls=LazyCommand, declare=_check_parameters)
def check_command(
    paths: tuple[str, ...], where: tuple[str, ...], index: str | None, **options: Any
) -> None:
    """Find faults in transcript files, folders and patterns, or in a corpus.

    -o report.html gives a page to work through. The files are never changed. The exit status
    is 1 if a finding is an error.
    """
    from ordcorpus.checks.checking import check, check_corpus

    output = Output.taken_from(options, page_formats=("html",))
    if (corpus := _corpus_among(paths, where, index, options)) is None:
        output.give_report(check(*paths, **options))
    else:
        output.give_report(check_corpus(corpus, **options))


def _coverage_parameters() -> list[click.Parameter]:
    from ordcorpus.checks.coverage import coverage

    return _on_files_or_corpus(coverage)


@click.command("coverage", cls=LazyCommand, declare=_coverage_parameters)
def coverage_command(
    paths: tuple[str, ...], where: tuple[str, ...], index: str | None, **options: Any
) -> None:
    """Show how much of each tier is done, in transcript files and folders, or in a corpus.

    The share is the labelled part of the recording or, for a dependent tier, of its parent's
    annotations. --table tiers, annotators or annotator_tiers gives totals.
    """
    from ordcorpus.checks.coverage import corpus_coverage, coverage

    output = Output.taken_from(options)
    if (corpus := _corpus_among(paths, where, index, options)) is None:
        output.give_report(coverage(*paths, **options))
    elif options.pop("importer"):
        raise UsageError("a corpus's files are read as they were imported; leave out --as")
    else:
        output.give_report(corpus_coverage(corpus, **options))


def _agreement_parameters() -> list[click.Parameter]:
    from ordcorpus.checks.agreement import agreement

    return [
        click.Argument(["a"], type=PATH),
        click.Argument(["b"], type=PATH, required=False),
        *command_parameters(parameters_of(agreement)),
        *output_options(),
    ]


@click.command("agreement", cls=LazyCommand, declare=_agreement_parameters)
def agreement_command(a: str, b: str | None, **options: Any) -> None:
    """Compare two annotators' files, or two folders whose files have the same names.

    Without B, the two annotators' tiers are in the same files. Tiers are paired by --pair, by
    name, and then by content where that is clear. If A is a corpus, its coders are compared.

    Each tier gets boundary precision and recall, Cohen's kappa on its labels, and a word error
    rate, with A as the reference. --table differences lists where they differ.
    """
    from ordcorpus.checks.agreement import agreement

    output = Output.taken_from(options)
    output.give(agreement(a, b, **options))
