"""What an export is asked for, and which options go with which format."""

from dataclasses import dataclass, fields
from math import isfinite
from numbers import Integral
from pathlib import Path
from typing import Any

from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.util.arguments import StrPath, refuse_unknown_options
from ordcorpus.util.paths import user_path

TRANSCRIPTS = ("original", "eaf", "textgrid")
TABLES = ("parquet", "jsonl", "csv", "tsv", "xlsx")
DATASETS = (*TABLES, "conllu", "vertical", "text", "matrix", "audio")
TARGETS = (*TRANSCRIPTS, "wav", *DATASETS)
UNITS = ("utterances", "sentences", "tokens", "annotations", "hits")

_SPELLINGS = {"vrt": "vertical", "txt": "text", "conll-u": "conllu", "mtx": "matrix"}
_SOUND = ("wav", "audio")
_GOES_WITH = {
    "tier_name": TRANSCRIPTS,
    "whole_documents": TRANSCRIPTS,
    "enclosing": (*TRANSCRIPTS, "wav"),
    "padding": _SOUND,
    "media": _SOUND,
    "unit": (*TABLES, "text", "audio"),
    "tier": TABLES,
    "raw": ("text",),
    **dict.fromkeys(("split", "split_by"), DATASETS),
    **dict.fromkeys(("anonymise", "keep_field"), tuple(n for n in DATASETS if n not in _SOUND)),
    **dict.fromkeys(("by", "min_frequency", "all_tokens"), ("matrix",)),
    **dict.fromkeys(("rate", "mono", "min_duration", "max_duration"), ("audio",)),
}
_RATES = range(1000, 384_001)


@dataclass(frozen=True)
class Options:
    """The options of `ordcorpus export`."""

    to: str = "original"
    unit: str | None = None
    tier: str | None = None
    split: str | None = None
    split_by: str | None = None
    seed: int = 0
    anonymise: bool = False
    keep_field: tuple[str, ...] = ()
    raw: bool = False
    by: str = "lc"
    min_frequency: int = 1
    all_tokens: bool = False
    rate: int | None = None
    mono: bool = False
    min_duration: float | None = None
    max_duration: float | None = None
    padding: float = 0.0
    media: StrPath | None = None
    tier_name: str | None = None
    enclosing: bool = False
    whole_documents: bool = False
    replace: bool = False

    @classmethod
    def of(cls, given: dict[str, Any], *, has_hits: bool) -> "Options":
        refuse_unknown_options(given, [field.name for field in fields(cls)])
        to = str(given.get("to", cls.to)).lower()
        given = given | {"to": _SPELLINGS.get(to, to)}
        if isinstance(given.get("split"), list | tuple):
            given["split"] = "/".join(map(str, given["split"]))
        kept = given.get("keep_field") or ()
        given["keep_field"] = (kept,) if isinstance(kept, str) else tuple(kept)
        cls(**given)._check_company(has_hits)
        if given["to"] in _GOES_WITH["unit"] and not given.get("unit"):
            usual = "hits" if has_hits else "utterances"
            given["unit"] = "annotations" if given.get("tier") else usual
        options = cls(**given)
        options._check_unit(has_hits)
        options._check_numbers()
        return options

    @property
    def media_folder(self) -> Path | None:
        return None if self.media is None else user_path(self.media)

    def recorded(self) -> dict[str, Any]:
        """The options that decide what the files hold."""
        names = [name for name, formats in _GOES_WITH.items() if self.to in formats]
        if self.split:
            names.append("seed")
        unsaid = ["media"] if self.anonymise else ["media", "keep_field"]
        return {"to": self.to} | {name: getattr(self, name) for name in names if name not in unsaid}

    def _check_company(self, has_hits: bool) -> None:
        if self.to not in TARGETS:
            raise UsageError(f'cannot export to "{self.to}". {suggestion(self.to, TARGETS)}')
        if self.anonymise and self.to in _SOUND:
            raise UsageError(
                "audio cannot be anonymised: the voices and the spoken names would still be in it; "
                "export the text alone, as with --to csv"
            )
        about_hits = {
            "--to wav": self.to == "wav",
            "--tier-name": self.tier_name,
            "--enclosing": self.enclosing,
        }
        for option, is_given in about_hits.items():
            if is_given and not has_hits:
                raise UsageError(f"{option} is for hits; say what to look for with --query")
        for name, formats in _GOES_WITH.items():
            if getattr(self, name) != getattr(Options, name) and self.to not in formats:
                raise UsageError(
                    f"--{name.replace('_', '-')} does not go with --to {self.to}; "
                    f"it is for --to {listing(formats)}"
                )
        if self.keep_field and not self.anonymise:
            raise UsageError("--keep-field is for --anonymise; without that, every field is kept")
        if self.split_by and not self.split:
            raise UsageError("--split-by needs the shares too, such as --split 80/10/10")
        if self.media_folder and not self.media_folder.is_dir():
            raise UsageError(f"there is no folder {self.media_folder} to look for recordings in")

    def _check_unit(self, has_hits: bool) -> None:
        if self.unit is None:
            return
        if self.unit not in UNITS:
            raise UsageError(f'unknown unit "{self.unit}". {suggestion(self.unit, UNITS)}')
        if self.unit == "hits" and not has_hits:
            raise UsageError("--unit hits is for hits; say what to look for with --query")
        if self.tier and self.unit != "annotations":
            raise UsageError(f"--tier picks annotations, and does not go with --unit {self.unit}")
        if self.to not in TABLES and self.unit in ("tokens", "annotations"):
            raise UsageError(
                f"--to {self.to} takes utterances, sentences or hits; "
                f"for {self.unit}, export to {listing(TABLES)}"
            )

    def _check_numbers(self) -> None:
        if not (isfinite(self.padding) and 0 <= self.padding <= 60):
            raise UsageError(f"padding is in seconds, from 0 to 60, and cannot be {self.padding:g}")
        if self.rate is not None and self.rate not in _RATES:
            raise UsageError(
                f"the rate is in hertz, from {_RATES[0]} to {_RATES[-1]}, such as 16000, "
                f"and cannot be {self.rate}"
            )
        limits = [limit for limit in (self.min_duration, self.max_duration) if limit is not None]
        if not all(isfinite(limit) and limit >= 0 for limit in limits) or limits != sorted(limits):
            raise UsageError("durations are seconds from 0, and the least cannot pass the greatest")
        for name in ("seed", "min_frequency"):
            if not isinstance(value := getattr(self, name), Integral) or value < 0:
                raise UsageError(f"{name} must be a whole number of 0 or more, not {value!r}")
