"""The commands that change, verify and copy a corpus."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import ordcorpus.api.corpus
from ordcorpus.cli.opening import (
    cluster_option,
    connected,
    corpus_options,
    where_option,
)
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import IMPORTER, PATH
from ordcorpus.store.location import locate
from ordcorpus.util.resources import Resources

_tagger_option = click.option(
    "--tagger", metavar="NAME", help="builtin, none, or spacy: with a pipeline's name or folder."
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
@click.option("--lang", metavar="CODE", help="ru, ja, en, ...; without it, it is recognised.")
@_tagger_option
@click.option("--encoding", metavar="NAME", help="cp1251, cp932, ...; without it, it is detected.")
@click.option("--columns", default="", metavar="word,lemma,pos", help="A vertical file's columns.")
@click.option("--text-column", metavar="NAME", help="The column of a table that holds the texts.")
@click.option(
    "--metadata", type=PATH, multiple=True, metavar="SHEET", help="A row for each document."
)
@click.option(
    "--speakers", type=PATH, multiple=True, metavar="SHEET", help="A row for each speaker."
)
@click.option(
    "--codes", type=PATH, multiple=True, metavar="SHEET", help="A concordance with added columns."
)
@click.option("--coder", metavar="NAME", help="Whose codes they are, if not yours.")
@click.option(
    "--speech-tier",
    multiple=True,
    metavar="PATTERN",
    help="A tier that holds speech; * stands for anything. Repeatable.",
)
@click.option(
    "--dry-run", is_flag=True, help="Read the files and show the outcome, but store nothing."
)
@click.option(
    "--forget-options", is_flag=True, help="Drop the options that earlier imports gave these files."
)
@click.option("--prune", is_flag=True, help="Remove the files that have left these folders.")
@click.option(
    "--replace",
    is_flag=True,
    help="Let a file take the place of its stored version or namesake, whatever that loses.",
)
@click.option(
    "--prefer",
    type=click.Choice(["file", "corpus"], case_sensitive=False),
    help="Whose side to take where a corrected transcript clashes with the stored one.",
)
@click.option("--new", is_flag=True, help="These files are documents of their own.")
@click.option("--into", metavar="DOCUMENT", help="This file is a version of that document.")
@click.option(
    "--drop-duplicates",
    type=click.Choice(["documents", "sentences"], case_sensitive=False),
    help="Leave out the documents, or the sentences too, that the corpus has. Speech stays whole.",
)
def import_command(corpus: str, index: str | None, paths: tuple[str, ...], **options: Any) -> None:
    """Import files, folders and patterns, making the corpus if it is new.

    An unchanged file is skipped, and a corrected one becomes a new version. A file that is bad,
    or that would lose stored work, stays out while the others go in; the exit status is then 1.
    """
    output = Output.taken_from(options)
    options["bring_back"] = not _may_be_a_pattern(paths)
    resources = Resources.of(None, connected(options.pop("cluster")))
    result = ordcorpus.api.corpus.Corpus(locate(corpus, index), resources).add(*paths, **options)
    if options["dry_run"] and "tiers" in result.tables and output == Output("table"):
        output.give(replace(result, notes=()))
        click.echo()
        result = result.side("tiers")
    output.give_report(result)


def _may_be_a_pattern(paths: tuple[str, ...]) -> bool:
    """Whether a shell may have made these of rec/*.eaf: they are all such files that there are."""
    files = {Path(path) for path in paths if Path(path).is_file()}
    if len({file.with_suffix("") for file in files}) < 2 and len(files) < 3:
        return False
    kinds = {(file.parent, file.suffix) for file in files}
    return all(
        other in files
        for folder, suffix in kinds
        for other in folder.iterdir()
        if other.suffix == suffix and not other.name.startswith(".")
    )


@click.command("remove", params=corpus_options())
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--force", is_flag=True, help="Even if the corpus holds the only copy.")
def remove_command(
    corpus: str, index: str | None, names: tuple[str, ...], force: bool, **options: Any
) -> None:
    """Erase documents, files or sheets from the corpus, with their earlier versions.

    The files on disk are not touched, and importing their folder does not bring them back.
    """
    output = Output.taken_from(options)
    output.give(ordcorpus.api.corpus.open(corpus, index=index).remove(*names, force=force))


@click.command("restore", params=corpus_options())
@click.argument("document")
@click.option("--version", type=int, required=True, metavar="N", help="As history lists it.")
def restore_command(
    corpus: str, index: str | None, document: str, version: int, **options: Any
) -> None:
    """Make an earlier version of a transcript the current one. This adds a version."""
    output = Output.taken_from(options)
    output.give_report(ordcorpus.api.corpus.open(corpus, index=index).restore(document, version))


@click.command("retag", params=[*corpus_options(), where_option()])
@_tagger_option
@click.option("--lang", metavar="CODE", help="The language of the documents that have none.")
@click.option(
    "--corrections",
    type=PATH,
    metavar="TABLE",
    help="Right lemmas and classes. The table replaces the stored one.",
)
@click.option(
    "--forget-corrections", is_flag=True, help="Remove the stored table, and undo its corrections."
)
def retag_command(corpus: str, index: str | None, where: tuple[str, ...], **options: Any) -> None:
    """Tag the stored tokens anew, without their files. Tags that a source gave stay."""
    output = Output.taken_from(options)
    chosen = ordcorpus.api.corpus.open(corpus, index=index).where(*where)
    output.give_report(chosen.retag(**options))


@click.command("verify", params=corpus_options())
def verify_command(corpus: str, index: str | None, **options: Any) -> None:
    """Read all of the store and the index, and rebuild an index that is wrong.

    The exit status is 1 if the store is damaged.
    """
    output = Output.taken_from(options)
    output.give_report(ordcorpus.api.corpus.open(corpus, index=index).verify())


@click.command("copy", params=[click.Argument(["corpus"], type=PATH)])
@click.argument("target", type=PATH)
@click.option("--index", type=PATH, metavar="FOLDER", help="Keep the copy's index in this folder.")
def copy_command(corpus: str, target: str, index: str | None, **options: Any) -> None:
    """Copy a corpus to a new folder or an empty PostgreSQL database, to move it or as a backup."""
    Output.taken_from(options).give(ordcorpus.api.corpus.open(corpus).copy(target, index=index))


for command in (
    import_command,
    remove_command,
    restore_command,
    retag_command,
    verify_command,
    copy_command,
):
    command.params += output_options()
