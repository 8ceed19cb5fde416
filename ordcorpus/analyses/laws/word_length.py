"""Measuring words in one unit, by the rules of its language."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.definition import Help, InputSource
from ordcorpus.analyses.laws.spellings import path_of, read_spellings
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.formats.io.toml_files import read_toml
from ordcorpus.language import phonemes, syllables
from ordcorpus.language.rule_files import Rules, parsed_rules, shipped_rules, supported_languages
from ordcorpus.language.scripts import language_code
from ordcorpus.messages import advise, join_messages
from ordcorpus.util.arrays import Ints

WORD_UNITS = ("syllables", "morae", "letters", "phonemes")

Unit = Annotated[
    Literal["syllables", "morae", "letters", "phonemes"],
    Help("What a word's length is counted in."),
]
Lang = Annotated[str | None, Help("The language, if the import did not record it.")]
LanguageVariant = Annotated[
    str | None, Help("A variant of the language's rules: tokyo, initial-r.")
]
OwnRules = Annotated[InputSource, Help("Your own rules for the language, as a TOML file.")]
SpellingsOption = Annotated[
    InputSource, Help("Your own table of letters or words, and their phonemes.")
]
Vowelless = Annotated[
    Literal["join", "keep"],
    Help("Join a word without a syllable to the next, or keep it with length 0."),
]


Recorded = Mapping[str | None, list[str]]
"""The names of documents by their language, which is None where it is not known."""


class LanguageOptions(NamedTuple):
    """What the user said of it."""

    lang: str | None = None
    variant: str | None = None
    rules: InputSource = None
    spellings: InputSource = None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "LanguageOptions":
        """Those of an analysis's options, which need not have them all."""
        return cls(*map(options.get, ("lang", "variant", "rules", "spellings")))


class WordMeasurer:
    """Measures a list of words."""

    def __init__(self, unit: str, given: LanguageOptions, recorded: Recorded) -> None:
        self.unit, self._table = unit, None
        if unit == "phonemes" and given.spellings:
            self._table = read_spellings(path_of(given.spellings))
        self.language: str | None = None
        self.rules: Rules | None = None
        if unit != "words":
            self._choose_rules(recorded, given)

    def _choose_rules(self, recorded: Recorded, given: LanguageOptions) -> None:
        named = given.lang and language_code(given.lang)
        languages = {language or named for language in recorded} | ({named} if named else set())
        if len(languages) > 1:
            raise UsageError(_mixture(recorded, named))
        self.language = languages.pop() if languages else None
        if given.rules:
            path = path_of(given.rules)
            self.rules = parsed_rules(read_toml(path, str(path)), str(path))
        elif self.language in supported_languages() or (self.language and not self._needs_none):
            self.rules = shipped_rules(self.language or "")
        elif not self._needs_none:
            raise UsageError(
                f"{self.unit} are counted by a language's rules, and the language of these words "
                "is not known. "
                + advise("Name it with {lang}: ")
                + f"{listing(supported_languages())}."
            )
        if self.rules:
            self.rules = self.rules.variant(given.variant)
            self._check(self.rules)
        elif given.variant:
            raise UsageError(f'there are no rules of which "{given.variant}" could be a variant')

    @property
    def _needs_none(self) -> bool:
        return self.unit == "letters" or self._table is not None

    def _check(self, rules: Rules) -> None:
        if self.unit == "morae" and not rules.other_morae:
            raise UsageError(f"the rules for {rules.name} have no morae; count syllables")
        if self.unit == "phonemes" and not (rules.spellings or self._table):
            raise UsageError(
                f"the rules for {rules.name} do not tell phonemes from letters. "
                + advise("Give a table or a pronouncing dictionary with {spellings}.")
            )

    @property
    def reads_kana(self) -> bool:
        is_dictionary = isinstance(self._table, dict)
        return bool(self.rules and self.rules.from_reading) and not (
            self.unit == "letters" or is_dictionary
        )

    def symbols(self, words: pa.Array) -> phonemes.Symbols:
        """The letters or the phonemes of each word."""
        if self.unit == "letters":
            return phonemes.graphemes(words, self.rules)
        if isinstance(self._table, dict):
            return phonemes.looked_up(words, self._table)
        if self._table is None and self.rules:
            return phonemes.transcribed(syllables.spoken(words, self.rules), self.rules.spellings)
        lines = syllables.WordLines.of(words, None)
        if self.reads_kana:
            lines = syllables.WordLines(lines.text.replace("う", "ウ"))
        return phonemes.transcribed(lines, self._table or ())

    def lengths(self, words: pa.Array) -> Ints:
        if self.unit == "words":
            return np.ones(len(words), np.int32)
        if self.rules and self.unit in ("syllables", "morae"):
            count = syllables.morae if self.unit == "morae" else syllables.syllables
            return count(words, self.rules)
        return self.symbols(words).lengths

    def provenance(self) -> dict[str, Any]:
        return {"lang": self.language}


def _mixture(recorded: Recorded, named: str | None) -> str:
    """Which documents are in which language, and the options that would go on from there."""
    languages = sorted(recorded, key=lambda language: (-len(recorded[language]), language or ""))
    known = [language for language in languages if language]
    lines = [f"these documents are not all in {named or 'one language'}:"]
    for language in languages:
        documents = (
            f"{counted(len(recorded[language]), 'document')} ({listing(recorded[language], 5)})"
        )
        lines.append(f"  {language or 'not recorded'}: {documents}")
    if named and named not in known:
        lines.append(
            f"If they are in {named}, "
            + advise("import them again with {lang:import}.", lang=named)
        )
    chosen = named if named in known else known[0]
    lines.append(
        f"To count those in {chosen} alone, " + advise("add {where}.", where=f"language={chosen}")
    )
    if None in recorded and len(known) == 1 and not named:
        lines.append(
            f"If the others are in {chosen} too, " + advise("add {lang} instead.", lang=chosen)
        )
    return join_messages("\n", lines)


def shortest(vowelless: str) -> int:
    """The least length that counts. Joined to the next word, one of no syllable adds nothing."""
    return int(vowelless == "join")
