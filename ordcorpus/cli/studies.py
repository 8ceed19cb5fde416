"""The `run` command."""

from pathlib import Path
from typing import Any

import click

from ordcorpus import studies
from ordcorpus.analyses.framework.parameters import parameters_of
from ordcorpus.analyses.framework.table_input import table
from ordcorpus.cli.declared import command_parameters
from ordcorpus.cli.opening import (
    index_option,
    opened,
    resource_options,
    where_option,
)
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH, Name
from ordcorpus.errors import UsageError


def _study_names() -> list[str]:
    from ordcorpus.studies.study import shipped_studies

    return shipped_studies()


@click.command(
    "run",
    params=[
        where_option(),
        *resource_options(),
        index_option(),
        *output_options(),
        *command_parameters(parameters_of(studies.run_study)),
    ],
)
@click.argument("name", type=Name(_study_names, or_file=True), required=False)
@click.argument("corpus", type=PATH, required=False, metavar="[CORPUS|TABLE]")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="OPTION=VALUE",
    help="Give the study's analysis another of its options, such as label=author. Repeatable.",
)
def run_command(
    name: str | None, corpus: str | None, index: str | None, where: tuple[str, ...], **options: Any
) -> None:
    """Run a saved study, or your own .toml or .sql file. Alone, it lists the studies."""
    if corpus is None:
        if name:
            raise UsageError("name a study and then a corpus: ordcorpus run ord-marks speech.ordc")
        # There is no corpus whose files -o could overwrite.
        del click.get_current_context().params["corpus"]
    output = Output.taken_from(options)
    if name is None or corpus is None:
        output.give(studies.shipped())
        return
    subject: Any
    if not Path(corpus).is_file():
        subject = opened(corpus, index, options).where(*where)
    elif where or index:
        raise UsageError(f"{corpus} is a table, and --where and --index need a corpus")
    else:
        subject = table(corpus)
    for setting in options.pop("settings"):
        option, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"--set takes OPTION=VALUE, not {setting}")
        options[option.strip().lstrip("-").replace("-", "_")] = value.strip()
    given = {option: value for option, value in options.items() if value is not None}
    output.give(studies.run(subject, name, **given))
