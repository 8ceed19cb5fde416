"""The command that writes datasets, transcripts and clips."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import ordcorpus.api.corpus
from ordcorpus.api.hit_options import chosen
from ordcorpus.cli.hit_options import hit_options
from ordcorpus.cli.opening import corpus_options, where_option
from ordcorpus.cli.output import Output, output_options
from ordcorpus.cli.parameter_types import PATH, Name
from ordcorpus.errors import UsageError

_SHARED_WITH_HITS = ("seed",)


def _targets() -> tuple[str, ...]:
    from ordcorpus.export.options import TARGETS

    return TARGETS


def _units() -> tuple[str, ...]:
    from ordcorpus.export.options import UNITS

    return UNITS


@click.command("export", params=corpus_options())
@click.argument("folder", type=PATH)
@click.option(
    "--to",
    type=Name(_targets),
    default="original",
    show_default=True,
    metavar="FORMAT",
    help="A dataset: parquet, jsonl, csv, tsv, xlsx, conllu, vertical, text, matrix or audio. "
    "Transcripts: original (as imported), eaf or textgrid. Or wav, for a clip of each hit.",
)
@click.option("--query", metavar="QUERY", help="Export these hits.")
@click.option(
    "--unit",
    type=Name(_units),
    metavar="NAME",
    help="A dataset's rows: utterances, sentences, tokens, annotations or hits.  "
    "[default: utterances, or hits with a query]",
)
@click.option("--tier", metavar="NAME", help="The annotations of this tier; * stands for anything.")
@click.option("--split", metavar="SHARES", help="Train, dev and test sets, such as 80/10/10.")
@click.option("--split-by", metavar="FIELD", help="Let no two sets share this, such as speaker.")
@click.option("--seed", default=0, metavar="N", help="The same seed, the same split and sample.")
@click.option(
    "--anonymise",
    "--anonymize",
    is_flag=True,
    help="Replace marked names, speaker codes and document names, and keep only harmless fields.",
)
@click.option(
    "--keep-field",
    multiple=True,
    metavar="FIELD",
    help="With --anonymise: keep this field too. May be repeated.",
)
@click.option("--raw", is_flag=True, help="Keep transcription marks in plain text.")
@click.option("--by", default="lc", metavar="NAME", help="The matrix's terms.  [default: lc]")
@click.option("--min-frequency", default=1, metavar="N", help="Leave rarer terms out.")
@click.option("--all-tokens", is_flag=True, help="Count punctuation and marks as terms too.")
@click.option("--rate", type=int, metavar="HERTZ", help="Resample audio, such as to 16000.")
@click.option("--mono", is_flag=True, help="Mix the channels of audio into one.")
@click.option("--min-duration", type=float, metavar="SECONDS", help="Leave shorter clips out.")
@click.option("--max-duration", type=float, metavar="SECONDS", help="Leave longer clips out.")
@click.option("--padding", default=0.0, metavar="SECONDS", help="Add this to each side of a clip.")
@click.option(
    "--media", type=PATH, metavar="FOLDER", help="Also look for recordings in this folder."
)
@click.option("--tier-name", metavar="NAME", help="The name of the hits' tier.  [default: hits]")
@click.option(
    "--enclosing",
    is_flag=True,
    help="For a hit without measured times, take the stretch around it.",
)
@click.option(
    "--whole-documents",
    is_flag=True,
    help="Allow a --where on speakers, though transcripts hold everyone's speech.",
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
    """Write a dataset, ELAN and Praat files, or WAV clips of hits, into a folder.

    The report names whatever a format could not hold. Source files and recordings are never
    overwritten. A file that fails is refused while the others go on, and the exit status is then 1.
    """
    is_unsaid = click.get_current_context().get_parameter_source("to") is ParameterSource.DEFAULT
    if is_unsaid and options["format"] in _targets():
        raise UsageError(
            f"--format is for the report. For a dataset, write --to {options['format']}; "
            "for the imported files, add --to original"
        )
    output = Output.taken_from(options)
    is_inside = output.path and output.path.resolve().is_relative_to(Path(folder).resolve())
    if options["anonymise"] and is_inside:
        raise UsageError("the report holds the key to the pseudonyms; save it outside the dataset")
    subcorpus = ordcorpus.api.corpus.open(corpus, index=index).where(*where)
    result = chosen(subcorpus, query, options, _SHARED_WITH_HITS).export(folder, **options)
    output.give_report(result)


export_command.params += [*hit_options(_SHARED_WITH_HITS), where_option(), *output_options()]
