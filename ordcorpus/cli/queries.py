"""A command for each analysis, made from its definition."""

from pathlib import Path
from typing import Any

import click

from ordcorpus.analyses.framework.definition import Analysis
from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.analyses.framework.subjects import subject_of
from ordcorpus.analyses.framework.table_input import table
from ordcorpus.api.hit_options import chosen
from ordcorpus.cli.hit_options import hit_options
from ordcorpus.cli.opening import (
    index_option,
    opened,
    resource_options,
    where_option,
)
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH, Name
from ordcorpus.errors import UsageError
from ordcorpus.messages import COMMAND_LINE


def analysis_command(analysis: Analysis) -> click.Command:
    own = [parameter for parameter in analysis.parameters if parameter.name != "limit"]
    names = [parameter.name for parameter in own]
    takes_limit = len(own) < len(analysis.parameters)
    on_corpus = [
        index_option(),
        *(hit_options(names) if analysis.may_take_query else []),
        where_option(),
        *resource_options(),
    ]

    def run(corpus: str, **options: Any) -> None:
        output = Output.taken_from(options, has_page=analysis.has_page)
        query, encoding = " ".join(options.pop("query", ())), options.pop("encoding", None)
        if analysis.may_take_table and (Path(corpus).is_file() or not analysis.may_take_corpus):
            given = [own.opts[0] for own in on_corpus if options.pop(str(own.name), None)]
            for unfit in [*given, *["a query"] * bool(query)]:
                raise UsageError(f"{corpus} is a table, and {unfit} needs a corpus")
            holder: Any = table(corpus, encoding=encoding)
        else:
            subcorpus = opened(corpus, options.pop("index"), options).where(*options.pop("where"))
            holder = chosen(subcorpus, query or None, options, names)
        if takes_limit and output.table is None:
            options["limit"] = output.rows
        output.give(analysis.run(subject_of(holder), **options))

    parameters = [
        *_arguments(analysis, [_option(parameter) for parameter in own]),
        *(on_corpus if analysis.may_take_corpus else []),
        *output_options(has_page=analysis.has_page),
    ]
    return click.Command(
        analysis.command, callback=run, params=parameters, help=analysis.description
    )


def _arguments(analysis: Analysis, own: list[click.Parameter]) -> list[click.Parameter]:
    """What names the subject, around the analysis's `own` arguments and options."""
    text = "A table's encoding, if it is not detected."
    encoding = click.Option(["--encoding"], metavar="NAME", help=text)
    if not analysis.may_take_corpus:
        return [*own, click.Argument(["corpus"], type=PATH, metavar="TABLE"), encoding]
    query = click.Argument(
        ["query"],
        nargs=-1,
        required=analysis.takes_query,
        metavar="QUERY" if analysis.takes_query else "[QUERY]",
    )
    return [
        click.Argument(
            ["corpus"], type=PATH, metavar="CORPUS|TABLE" if analysis.may_take_table else None
        ),
        *[query] * analysis.may_take_query,
        *own,
        *[encoding] * analysis.may_take_table,
    ]


def _option(parameter: Parameter) -> click.Parameter:
    if parameter.required:
        count = -1 if parameter.kind is list else 1
        return click.Argument([parameter.name], nargs=count, required=True)
    if parameter.help.is_argument:
        return click.Argument([parameter.name], required=False)
    flag, text = f"--{parameter.name.replace('_', '-')}", COMMAND_LINE(parameter.help.text)
    if parameter.kind is bool:
        return click.Option([flag], is_flag=True, default=False, help=text)
    if parameter.is_source:
        return click.Option([flag], type=PATH, metavar="PATH", help=text)
    if parameter.kind is list:
        metavar = parameter.help.metavar
        return click.Option([flag], multiple=True, metavar=metavar, help=f"{text} Repeatable.")
    if parameter.choices:
        text += f" One of {', '.join(parameter.choices)}."
    return click.Option(
        [flag],
        type=Name(lambda: parameter.choices) if parameter.choices else parameter.kind,
        default=parameter.default,
        show_default=True,
        metavar="N" if parameter.kind in (int, float) else parameter.help.metavar,
        help=text,
    )
