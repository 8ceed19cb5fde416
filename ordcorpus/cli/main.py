"""The `ordcorpus` command."""

import io
import sys
from contextlib import suppress
from typing import Any

import click

from ordcorpus.analyses.framework.registry import analysis_named, every_analysis
from ordcorpus.analyses.framework.topics import Topic
from ordcorpus.cli.changes import (
    copy_command,
    import_command,
    remove_command,
    restore_command,
    retag_command,
    verify_command,
)
from ordcorpus.cli.checks import agreement_command, check_command, coverage_command
from ordcorpus.cli.completion import completion_command
from ordcorpus.cli.demo import demo_command
from ordcorpus.cli.export import export_command
from ordcorpus.cli.files import convert_command, edit_command
from ordcorpus.cli.queries import analysis_command
from ordcorpus.cli.samples import samples_command
from ordcorpus.cli.service import serve_command
from ordcorpus.cli.studies import run_command
from ordcorpus.cli.users import user_command
from ordcorpus.errors import OrdcorpusError, UsageError, message_of
from ordcorpus.messages import COMMAND_LINE
from ordcorpus.util.interruption import interruptible
from ordcorpus.util.tuning import tune_interpreter
from ordcorpus.version import VERSION

_INTERRUPTED = 130
_OTHER_COMMANDS = "Corpora, files and the service"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(
            {*self.commands, *(definition.command for definition in every_analysis().values())}
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            named = analysis_named(cmd_name)
            # With all of them, click can say which one a mistyped name is like.
            for definition in [named] if named else every_analysis().values():
                self.commands.setdefault(definition.command, analysis_command(definition))
        return self.commands.get(cmd_name.replace("_", "-"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        room = formatter.width - 6 - max(map(len, self.list_commands(ctx)))
        for heading, commands in commands_by_topic(ctx).items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name, command.get_short_help_str(room)) for name, command in commands.items()]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, ctx, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            raise SystemExit(_INTERRUPTED) from None
        except BrokenPipeError:
            raise
        except (OrdcorpusError, OSError) as error:
            click.echo(f"Error: {COMMAND_LINE(message_of(error))}", err=True)
            raise SystemExit(2 if isinstance(error, UsageError) else 1) from None


def commands_by_topic(ctx: click.Context) -> dict[str, dict[str, click.Command]]:
    """As --help and the manual's reference list them."""
    topics: dict[str, dict[str, click.Command]] = {
        heading: {} for heading in (_OTHER_COMMANDS, *Topic)
    }
    for name in cli.list_commands(ctx):
        if command := cli.get_command(ctx, name):
            analysis = analysis_named(name)
            topics[analysis.topic if analysis else _OTHER_COMMANDS][name] = command
    return topics


def _refuse_repeats(command: click.Command, ctx: click.Context, words: list[str]) -> None:
    """Click would keep the last value alone, and so answer another question than was asked."""
    with suppress(click.UsageError):
        _, _, given = command.make_parser(click.Context(command, ctx)).parse_args(list(words))
        for option in given:
            is_single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if is_single and given.count(option) > 1:
                raise UsageError(f"{option.opts[-1]} takes one value, and is given more than once")


@click.group(
    cls=_Commands,
    commands=[
        import_command,
        remove_command,
        restore_command,
        retag_command,
        verify_command,
        copy_command,
        check_command,
        agreement_command,
        coverage_command,
        export_command,
        convert_command,
        edit_command,
        run_command,
        demo_command,
        samples_command,
        completion_command,
        serve_command,
        user_command,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="ordcorpus")
def cli() -> None:
    """Import annotated speech and text into a corpus, and ask it questions.

    CORPUS is a folder, such as speech.ordc, or a postgresql:// URL.
    To see it all at work, run: ordcorpus demo
    """


def main() -> None:
    tune_interpreter()
    # Redirected output on Windows would otherwise be in a code page that lacks most scripts.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Import expands patterns itself, and a * in a query is none.
    cli.main(prog_name="ordcorpus", windows_expand_args=False)
