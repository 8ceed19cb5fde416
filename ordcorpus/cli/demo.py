"""A first look: the sample files, and a few commands on them."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import click

import ordcorpus.api.corpus
from ordcorpus.cli.parameter_types import PATH
from ordcorpus.cli.samples import sample_folder
from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.store.location import Folder, locate

# Plain words and options, which need no quotes in any shell.
_TOUR = {
    "A frequency list: the commonest words in the Russian conversations.": (
        "freq --where language=ru --limit 6"
    ),
    'A concordance: who says "я не знаю" (I don\'t know), when, and amid which words.': (
        "kwic я не знаю --context 3 --limit 6"
    ),
    'Collocates: the words that keep company with "ну" (well), ranked by logDice.': (
        "collocates ну --where language=ru --window 2 --limit 5"
    ),
    "Circumcollocates: the pairs that stand on both sides of Japanese 尽きる (run out).": (
        "circumcollocates 尽きる --limit 6"
    ),
    'The same for English "to": from time to time, from door to door.': (
        "circumcollocates to --length 1 --limit 4"
    ),
}


@click.command("demo")
@click.argument("corpus", type=PATH, default="demo.ordc")
@click.pass_context
def demo_command(context: click.Context, corpus: str) -> None:
    """Import the sample files, and show the main commands at work.

    CORPUS is the folder to keep the samples in: demo.ordc, unless you name another. A corpus that
    holds your own documents is refused.
    """
    location = locate(corpus)
    if not isinstance(location, Folder):
        raise UsageError("the demo keeps its corpus in a folder: ordcorpus demo demo.ordc")
    _refuse_own_corpus(location, sample_folder())
    _import_samples(ordcorpus.api.corpus.Corpus(location), sample_folder())

    # Every shell takes forward slashes, and a leading hyphen would start an option.
    folder = re.sub("^-", "./-", Path(corpus).as_posix())
    click.echo(f"The samples are in {folder}: Russian speech, and Japanese and English text.")
    click.echo("They are model-written, so their numbers say nothing about real language.")
    for explanation, command in _TOUR.items():
        name, *arguments = command.split()
        click.secho(f"\n{explanation}", bold=True)
        _show_and_run(context.find_root(), [name, folder, *arguments])
    click.echo("\nPaste any of these commands and change its words; -o FILE.xlsx saves the table.")
    click.echo("For your own files, see: ordcorpus import --help")
    if not shutil.which("ordcorpus"):
        python = _quoted(Path(sys.executable).as_posix())
        click.echo(f'In this terminal, type "ordcorpus" as: {python} -m ordcorpus')


def _refuse_own_corpus(location: Folder, samples: Path) -> None:
    """Invented speech among real documents would spoil every count made from them."""
    from ordcorpus.ingest.identity.arrivals import fingerprint
    from ordcorpus.store.connect import transaction
    from ordcorpus.store.fields import speaker_fields
    from ordcorpus.store.listings import stored_sources

    if location.stamp() is None:
        return
    with transaction(location) as database:
        sources = stored_sources(database)
        # A sheet may come before its recordings, and its S01 is not the samples' S01.
        only_a_sheet = not sources and len(speaker_fields(database)) > 0
    # A sample is known by its place after an upgrade, and by its bytes after a reinstallation.
    paths = {path for path in samples.glob("*/*") if path.is_file()}
    digests = {fingerprint(path).sha256 for path in paths}
    real = [
        source.name
        for source in sources
        if any(file.path not in paths and file.sha256 not in digests for file in source.files)
    ]
    if real or only_a_sheet:
        what = f"documents ({listing(real, most=3)})" if real else "speaker sheet"
        raise UsageError(
            f"{location.name} holds your own {what}, so the samples were not added. "
            "Name a new folder for them: ordcorpus demo samples.ordc"
        )


def _import_samples(corpus: ordcorpus.api.corpus.Corpus, samples: Path) -> None:
    episodes = samples / "ord"
    reports = [
        corpus.add(
            episodes,
            importer="ord",
            speakers=episodes / "speakers.csv",
            metadata=episodes / "episodes.csv",
        ),
        *(corpus.add(samples / language, lang=language) for language in ("ja", "en")),
    ]
    for report in reports:
        for row in report:
            if row["status"] == "refused":
                raise SourceError(Path(row["file"]), f"{row['message']}; reinstall ordcorpus")


def _show_and_run(root: click.Context, words: list[str]) -> None:
    # No prompt sign, so that the whole line can be pasted.
    click.secho(f"  ordcorpus {' '.join(map(_quoted, words))}\n", fg="cyan")
    with root.command.make_context(root.info_name, words) as context:
        root.command.invoke(context)


def _quoted(word: str) -> str:
    """Write a word so that bash, cmd and PowerShell all read it as it is."""
    if re.fullmatch(r"[\w./:=-]+", word):
        return word
    # Double quotes do not stop these, and cmd has no other kind: the other two shells win.
    return shlex.quote(word) if re.search(r'[$`"\\!]', word) else f'"{word}"'
