"""The command that writes transcripts and clips."""

from typing import Any

import click

import ordcorpus.corpus
from ordcorpus.cli.output import Output, corpus_options, output_options, where_option


@click.command("export", params=corpus_options())
@click.argument("folder")
@click.option(
    "--to",
    default="original",
    show_default=True,
    metavar="FORMAT",
    help="original (the files as imported), eaf, textgrid, or wav for a clip of each hit.",
)
@click.option("--query", metavar="QUERY", help="Add these hits as a tier, or cut them as clips.")
@click.option("--tier-name", metavar="NAME", help="The name of the hits' tier.  [default: hits]")
@click.option(
    "--enclosing",
    is_flag=True,
    help="For a hit without measured times, take the stretch around it.",
)
@click.option("--padding", default=0.0, metavar="SECONDS", help="Add this to each side of a clip.")
@click.option("--media", metavar="FOLDER", help="Also look for recordings in this folder.")
@click.option(
    "--whole-documents",
    is_flag=True,
    help="Allow a --where on speakers, though the files hold everyone's speech.",
)
@click.option("--replace", is_flag=True, help="Overwrite the files of an earlier export.")
def export_command(
    corpus: str,
    index: str | None,
    folder: str,
    query: str | None,
    where: tuple[str, ...],
    **options: Any,
) -> None:
    """Write ELAN and Praat files, or WAV clips of hits, into a folder.

    The report names whatever a format could not hold. Source files and recordings are never
    overwritten. A file that fails is refused while the others go on, and the exit status is then 1.
    """
    from ordcorpus.export.exporting import export

    output = Output.taken_from(options)
    subcorpus = ordcorpus.corpus.open(corpus, index=index).where(*where)
    subject = subcorpus._subject() if query is None else subcorpus.search(query)._subject()
    result = export(subject, folder, **options)
    output.give(result)
    if not result.ok:
        raise SystemExit(1)


export_command.params += [where_option(), *output_options()]
