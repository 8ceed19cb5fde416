"""What an export is asked for, and which options go with which format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from ordcorpus.analyses.framework.parameters import Columns, Help, parameters_of
from ordcorpus.analyses.speech.morphemes.options import ClassTier, MorphemeTier
from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.messages import advise, option
from ordcorpus.util.arguments import StrPath
from ordcorpus.util.paths import user_path

WrittenFormat = Literal["eaf", "textgrid", "cha", "srt", "vtt"]
TranscriptFormat = Literal["original", WrittenFormat]
Table = Literal["parquet", "jsonl", "csv", "tsv", "xlsx"]
Dataset = Literal[Table, "conllu", "vertical", "text", "matrix", "audio"]
ExportFormat = Literal[TranscriptFormat, "wav", Dataset]
ExportUnit = Literal["utterances", "sentences", "documents", "tokens", "annotations", "hits"]
TRANSCRIPTS, TABLES, DATASETS, TARGETS = map(
    get_args, (TranscriptFormat, Table, Dataset, ExportFormat)
)

_SPELLINGS = {"vrt": "vertical", "txt": "text", "conll-u": "conllu", "mtx": "matrix"}
_SOUND = ("wav", "audio")
_GOES_WITH = {
    **dict.fromkeys(("tier_name", "morphemes", "morpheme_tier", "class_tier"), TRANSCRIPTS),
    "whole_documents": TRANSCRIPTS,
    "enclosing": (*TRANSCRIPTS, "wav"),
    "padding": _SOUND,
    "media": _SOUND,
    "unit": (*TABLES, "text", "audio"),
    "tier": TABLES,
    "column": (*TABLES, "audio"),
    "raw": ("text",),
    **dict.fromkeys(("split", "split_by", "stratify"), DATASETS),
    **dict.fromkeys(
        ("anonymise", "keep_field", "decisions"), tuple(n for n in DATASETS if n not in _SOUND)
    ),
    **dict.fromkeys(("by", "min_frequency", "all_tokens"), ("matrix",)),
    **dict.fromkeys(("rate", "mono", "min_duration", "max_duration"), ("audio",)),
}


def _seconds(text: str, most: int | None = None) -> Help:
    return Help(text, most=most, unit="seconds", metavar="SECONDS", as_written=True)


@dataclass(frozen=True)
class ExportOptions:
    """The keywords of `export`, and the options of its command."""

    to: Annotated[
        ExportFormat,
        Help(
            "A dataset: parquet, jsonl, csv, tsv, xlsx, conllu, vertical, text, matrix or audio. "
            "Transcripts: original (as imported), eaf or textgrid. Or wav, for a clip of each hit."
            "  [default: original]",
            metavar="FORMAT",
            as_written=True,
        ),
    ] = "original"
    unit: Annotated[
        ExportUnit | None,
        Help(
            "A dataset's rows: utterances, sentences, documents, tokens, annotations or hits.  "
            "[default: utterances, or hits with a query]",
            as_written=True,
        ),
    ] = None
    tier: Annotated[str | None, Help("The annotations of this tier; * stands for anything.")] = None
    column: Columns = ()
    split: Annotated[
        str | None, Help("Train, dev and test sets, such as 80/10/10.", metavar="SHARES")
    ] = None
    split_by: Annotated[
        str | None, Help("Let no two sets share this, such as speaker.", metavar="FIELD")
    ] = None
    stratify: Annotated[
        str | None,
        Help("Give each set its share of every value of this, such as genre.", metavar="FIELD"),
    ] = None
    seed: Annotated[int, Help("The same seed, the same split and sample.", as_written=True)] = 0
    anonymise: Annotated[
        bool,
        Help(
            "Replace personal names, contact details, speaker codes and document names, and keep "
            "only harmless fields.",
            alias="anonymize",
        ),
    ] = False
    keep_field: Annotated[
        str | Sequence[str],
        Help(
            advise("With {anonymise}: keep this field too. May be repeated."),
            metavar="FIELD",
            as_written=True,
        ),
    ] = ()
    decisions: Annotated[
        StrPath | None,
        Help(
            advise("With {anonymise}: a sheet that says replace or keep beside doubtful words."),
            metavar="SHEET",
            as_written=True,
        ),
    ] = None
    raw: Annotated[bool, Help("Keep transcription marks in plain text.")] = False
    by: Annotated[str, Help("The matrix's terms.")] = "lc"
    min_frequency: Annotated[int, Help("Leave rarer terms out.", as_written=True)] = 1
    all_tokens: Annotated[bool, Help("Count punctuation and marks as terms too.")] = False
    rate: Annotated[
        int | None,
        Help("Resample audio, such as to 16000.", 1000, 384_000, unit="hertz", metavar="HERTZ"),
    ] = None
    mono: Annotated[bool, Help("Mix the channels of audio into one.")] = False
    min_duration: Annotated[float | None, _seconds("Leave shorter clips out.")] = None
    max_duration: Annotated[float | None, _seconds("Leave longer clips out.")] = None
    padding: Annotated[float, _seconds("Add this to each side of a clip.", most=60)] = 0.0
    media: Annotated[
        StrPath | None, Help("Also look for recordings in this folder.", metavar="FOLDER")
    ] = None
    tier_name: Annotated[str | None, Help("The name of the hits' tier.  [default: hits]")] = None
    enclosing: Annotated[
        bool, Help("For a hit without measured times, take the stretch around it.")
    ] = False
    morphemes: Annotated[
        bool, Help("Add tiers with proposed morphemes, for annotators to correct.")
    ] = False
    morpheme_tier: MorphemeTier = None
    class_tier: ClassTier = None
    whole_documents: Annotated[
        bool,
        Help(advise("Allow a {where} on speakers, though transcripts hold everyone's speech.")),
    ] = False
    replace: Annotated[bool, Help("Overwrite the files of an earlier export.")] = False

    def checked(self, *, has_hits: bool) -> "ExportOptions":
        """Refuse what is wrong, and fill in the unit."""
        typed = str(self.to).lower()
        if (to := _SPELLINGS.get(typed, typed)) not in TARGETS:
            raise UsageError(f'cannot export to "{to}". {suggestion(to, TARGETS)}')
        given = vars(self) | {"to": to}
        values = {p.name: p.checked(given[p.name]) for p in parameters_of(ExportOptions)}
        values |= {name: tuple(values[name]) for name in ("keep_field", "column")}
        options = ExportOptions(**values)
        options._check_company(has_hits)
        if to in _GOES_WITH["unit"] and not options.unit:
            usual: ExportUnit = "hits" if has_hits else "utterances"
            options = replace(options, unit="annotations" if options.tier else usual)
        options._check_unit(has_hits)
        return options

    @property
    def media_folder(self) -> Path | None:
        return None if self.media is None else user_path(self.media)

    @property
    def decisions_file(self) -> Path | None:
        return None if self.decisions is None else user_path(self.decisions)

    def recorded(self) -> dict[str, Any]:
        """The options that decide what the files hold."""
        names = [name for name, formats in _GOES_WITH.items() if self.to in formats]
        if self.split:
            names.append("seed")
        unsaid = ["media", "decisions", *([] if self.anonymise else ["keep_field"])]
        unsaid += [name for name in ("column", "stratify") if not getattr(self, name)]
        return {"to": self.to} | {name: getattr(self, name) for name in names if name not in unsaid}

    def _check_company(self, has_hits: bool) -> None:
        if self.anonymise and self.to in _SOUND:
            raise UsageError(
                "audio cannot be anonymised: the voices and the spoken names would still be in it; "
                + advise("export the text alone, as with {to}", to="csv")
            )
        if not has_hits:
            if self.to == "wav":
                raise _needs_hits(option("to", "wav"))
            if self.tier_name or self.enclosing:
                raise _needs_hits(option("tier_name" if self.tier_name else "enclosing"))
        for name, formats in _GOES_WITH.items():
            if getattr(self, name) != getattr(ExportOptions, name) and self.to not in formats:
                raise UsageError(
                    option(name)
                    + advise(" does not go with {to}; ", to=self.to)
                    + advise("it is for {to}", to=formats)
                )
        if self.keep_field and not self.anonymise:
            raise UsageError(
                advise("{keep_field} is for {anonymise}; without that, every field is kept")
            )
        if self.column and self.anonymise:
            raise UsageError(
                advise(
                    "{column} would bring back what {anonymise} replaces; "
                    "for a field, there is {keep_field}"
                )
            )
        if self.decisions is not None and not self.anonymise:
            raise UsageError(advise("{decisions} is for {anonymise}; without that, all is kept"))
        if self.morphemes and has_hits:
            raise UsageError(advise("{morphemes} is for whole transcripts, and takes no {query}"))
        if (self.morpheme_tier or self.class_tier) and not self.morphemes:
            raise UsageError(advise("{morpheme_tier} and {class_tier} are for {morphemes}"))
        if (self.split_by or self.stratify) and not self.split:
            raise UsageError(
                option("split_by" if self.split_by else "stratify")
                + advise(" needs the shares too, such as {split}", split="80/10/10")
            )
        if self.max_duration is not None and (self.min_duration or 0) > self.max_duration:
            raise UsageError("durations are seconds from 0, and the least cannot pass the greatest")
        if self.media_folder and not self.media_folder.is_dir():
            raise UsageError(f"there is no folder {self.media_folder} to look for recordings in")

    def _check_unit(self, has_hits: bool) -> None:
        if self.unit == "hits" and not has_hits:
            raise _needs_hits(option("unit", "hits"))
        if self.tier and self.unit != "annotations":
            raise UsageError(
                advise("{tier} picks annotations, and does not go with {unit}", unit=self.unit)
            )
        if self.unit == "documents" and self.column:
            raise UsageError(advise("{column} is for smaller units; a document has all its fields"))
        for_tables = ("tokens", "annotations", *(["documents"] if self.to == "audio" else []))
        if self.to not in TABLES and self.unit in for_tables:
            raise UsageError(
                advise("{to} takes utterances, sentences or hits; ", to=self.to)
                + f"for {self.unit}, export to {listing(TABLES)}"
            )


def _needs_hits(given: str) -> UsageError:
    return UsageError(given + advise(" is for hits; say what to look for with {query}"))
