"""The `completion` command."""

import click
from click.shell_completion import shell_complete

from ordcorpus.cli.parameter_types import COMPLETION_VARIABLE


@click.command("completion")
@click.argument(
    "shell", type=click.Choice(["bash", "zsh", "fish", "powershell"], case_sensitive=False)
)
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print a script that makes Tab complete commands and options.

    Run your shell's line once, and open a new terminal:

    \b
    ordcorpus completion bash >> ~/.bashrc
    ordcorpus completion zsh >> ~/.zshrc
    ordcorpus completion fish > ~/.config/fish/completions/ordcorpus.fish
    ordcorpus completion powershell | Add-Content $PROFILE
    """
    # The file that it is added to may lack a last line end.
    click.echo(b"")
    root = context.find_root().command
    shell_complete(root, {}, "ordcorpus", COMPLETION_VARIABLE, f"{shell}_source")
