"""A command for each analysis, made from its definition."""

from typing import Any

import click

from ordcorpus.analyses.definition import Analysis, Parameter
from ordcorpus.cli.hit_options import chosen, hit_options
from ordcorpus.cli.opening import opened, resource_options
from ordcorpus.cli.output import Output, corpus_options, output_options, where_option


def analysis_command(analysis: Analysis) -> click.Command:
    own = [parameter for parameter in analysis.parameters if parameter.name != "limit"]
    names = [parameter.name for parameter in own]
    takes_limit = len(own) < len(analysis.parameters)

    def run(corpus: str, index: str | None, where: tuple[str, ...], **options: Any) -> None:
        output = Output.taken_from(options)
        subcorpus = opened(corpus, index, options).where(*where)
        query = options.pop("query", ())
        holder = chosen(subcorpus, " ".join(query) if query else None, options, names)
        if takes_limit and output.table is None:
            options["limit"] = output.rows
        output.give(getattr(holder, analysis.command)(**options))

    query = click.Argument(
        ["query"],
        nargs=-1,
        required=analysis.takes_query,
        metavar="QUERY" if analysis.takes_query else "[QUERY]",
    )
    parameters = [
        *corpus_options(),
        *([query] if analysis.may_take_query else []),
        *map(_option, own),
        *(hit_options(names) if analysis.may_take_query else []),
        where_option(),
        *resource_options(),
        *output_options(),
    ]
    return click.Command(
        analysis.command, callback=run, params=parameters, help=analysis.description
    )


def _option(parameter: Parameter) -> click.Parameter:
    if parameter.required:
        count = -1 if parameter.kind is list else 1
        return click.Argument([parameter.name], nargs=count, required=True)
    flag, text = f"--{parameter.name.replace('_', '-')}", parameter.help.text
    if parameter.kind is bool:
        return click.Option([flag], is_flag=True, default=False, help=text)
    if parameter.is_source:
        return click.Option([flag], metavar="PATH", help=text)
    if parameter.kind is list:
        metavar = parameter.help.metavar
        return click.Option([flag], multiple=True, metavar=metavar, help=f"{text} Repeatable.")
    if parameter.choices:
        text += f" One of {', '.join(parameter.choices)}."
    return click.Option(
        [flag],
        type=parameter.kind,
        default=parameter.default,
        show_default=True,
        metavar="N" if parameter.kind in (int, float) else parameter.help.metavar,
        help=text,
    )
