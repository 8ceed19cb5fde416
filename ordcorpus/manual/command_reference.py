"""The reference of all commands and options, from what click knows of them."""

import inspect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from ordcorpus.cli.main import cli, commands_by_topic
from ordcorpus.manual.markup import code_block, definitions, escaped, guide_links

_SHARED_BY = 15
"""An option that so many commands have alike is described once."""

_INTRODUCTION = """\
# Command reference

Every command, as `ordcorpus COMMAND --help` describes it. CORPUS is a folder or a `postgresql://`
URL, QUERY is [plain words or CQL](queries.md), and TABLE is a file such as CSV or Excel.
[Commands](commands.md) explains quoting and exit statuses."""

HelpRecord = tuple[str, str]
"""An option's flags with their value, and its help."""


def command_reference(docs: Path) -> str:
    root = click.Context(cli, info_name="ordcorpus")
    topics = {
        topic: [click.Context(command, root, name) for name, command in commands.items()]
        for topic, commands in commands_by_topic(root).items()
    }
    uses = Counter(
        record for contexts in topics.values() for ctx in contexts for record in _options(ctx)
    )
    shared = [record for record, number in uses.items() if number >= _SHARED_BY]
    guides = guide_links(docs)
    blocks = [_INTRODUCTION, "## Shared options", _option_list(shared)]
    for topic, contexts in topics.items():
        blocks.append(f"## {topic}")
        for ctx in contexts:
            blocks += _section(ctx, shared, guides.get(str(ctx.info_name)))
    return "\n\n".join(blocks) + "\n"


def _section(ctx: click.Context, shared: list[HelpRecord], guide: str | None) -> Iterator[str]:
    command, options = ctx.command, _options(ctx)
    yield f"### {ctx.command_path.removeprefix('ordcorpus ')}"
    yield code_block(" ".join([ctx.command_path, *command.collect_usage_pieces(ctx)]))
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        # This is click's mark for lines that must stay as they are.
        is_verbatim = paragraph.startswith("\b")
        yield code_block(paragraph.lstrip("\b\n")) if is_verbatim else escaped(paragraph)
    if guide:
        yield f"More in {guide}."
    yield _option_list([record for record in options if record not in shared])
    if flags := [record[0].split(", ")[-1].split()[0] for record in options if record in shared]:
        yield f"[Shared options](#shared-options): {', '.join(f'`{flag}`' for flag in flags)}."
    if isinstance(command, click.Group):
        for name, subcommand in command.commands.items():
            yield from _section(click.Context(subcommand, ctx, name), shared, None)


def _options(ctx: click.Context) -> list[HelpRecord]:
    options = (option for option in ctx.command.params if isinstance(option, click.Option))
    return [record for option in options if (record := option.get_help_record(ctx))]


def _option_list(records: list[HelpRecord]) -> str:
    return definitions((f"`{flags}`", escaped(text)) for flags, text in records)
