"""The commands that change, verify and copy a corpus."""

from dataclasses import replace
from typing import Any

import click

import ordcorpus.corpus
from ordcorpus.cli.opening import (
    cluster_option,
    connected,
    corpus_options,
)
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import IMPORTER, PATH
from ordcorpus.model.resources import Resources
from ordcorpus.store.location import locate

speech_tier_option = click.option(
    "--speech-tier",
    multiple=True,
    metavar="PATTERN",
    help="A tier that holds speech; * stands for anything. Repeatable.",
)


@click.command("import", params=[*corpus_options(), cluster_option()])
@click.argument("paths", type=PATH, nargs=-1, metavar="PATH...")
@click.option(
    "--as",
    "importer",
    type=IMPORTER,
    metavar="IMPORTER",
    help="ord, text, ... or your own TOML file.",
)
@click.option("--lang", metavar="CODE", help="ru, ja, en, ...; without it, the script decides.")
@click.option("--encoding", metavar="NAME", help="cp1251, cp932, ...; without it, it is detected.")
@click.option("--columns", default="", metavar="word,lemma,pos", help="A vertical file's columns.")
@click.option(
    "--metadata", type=PATH, multiple=True, metavar="SHEET", help="A row for each document."
)
@click.option(
    "--speakers", type=PATH, multiple=True, metavar="SHEET", help="A row for each speaker."
)
@speech_tier_option
@click.option(
    "--dry-run", is_flag=True, help="Read the files and show the outcome, but store nothing."
)
@click.option(
    "--replace", is_flag=True, help="Replace a file of the same name from another folder."
)
@click.option(
    "--drop-duplicates",
    type=click.Choice(["documents", "sentences"], case_sensitive=False),
    help="Leave out the documents, or the sentences too, that the corpus has. Speech stays whole.",
)
def import_command(corpus: str, index: str | None, paths: tuple[str, ...], **options: Any) -> None:
    """Import files, folders and patterns, making the corpus if it is new.

    An unchanged file is skipped, and a corrected one replaces its old version. A bad file is
    refused while the others go in, and the exit status is then 1.
    """
    output = Output.taken_from(options)
    options["columns"] = options["columns"] or ()
    resources = Resources.of(None, connected(options.pop("cluster")))
    result = ordcorpus.corpus.Corpus(locate(corpus, index), resources).add(*paths, **options)
    if options["dry_run"] and "tiers" in result.tables and output == Output("table"):
        output.give(replace(result, notes=()))
        click.echo()
        result = result.side("tiers")
    output.give_report(result)


@click.command("remove", params=corpus_options())
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def remove_command(corpus: str, index: str | None, names: tuple[str, ...], **options: Any) -> None:
    """Take documents or files out of the corpus. The files themselves are not touched."""
    Output.taken_from(options).give(ordcorpus.corpus.open(corpus, index=index).remove(*names))


@click.command("verify", params=corpus_options())
def verify_command(corpus: str, index: str | None, **options: Any) -> None:
    """Read all of the store and the index, and rebuild an index that is wrong.

    The exit status is 1 if the store is damaged.
    """
    output = Output.taken_from(options)
    output.give_report(ordcorpus.corpus.open(corpus, index=index).verify())


@click.command("copy", params=[click.Argument(["corpus"], type=PATH)])
@click.argument("target", type=PATH)
@click.option("--index", type=PATH, metavar="FOLDER", help="Keep the copy's index in this folder.")
def copy_command(corpus: str, target: str, index: str | None, **options: Any) -> None:
    """Copy a corpus to a new folder or an empty PostgreSQL database, to move it or as a backup."""
    Output.taken_from(options).give(ordcorpus.corpus.open(corpus).copy(target, index=index))


for command in (import_command, remove_command, verify_command, copy_command):
    command.params += output_options()
