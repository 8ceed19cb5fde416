"""The words and sentences behind a row of a table of lengths."""

from typing import Any

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.listed_hits import describe_group
from ordcorpus.analyses.counting.token_hits import first_tokens, tokens_counted
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.units import MeasuredUnits, UnitSizes
from ordcorpus.analyses.laws.word_length import LanguageOptions
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Mask


def _words(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    texts, by, length = GroupedTokens(subject, options["per"]), options["by"], row.number("length")
    measurer = CorpusWordMeasurer(texts, options["unit"], LanguageOptions.among(options), by)
    name, forms = f"words of length {length}", "lc" if by == "word" else by

    def fits(piece: GroupedRegions) -> Mask:
        return measurer.tokens(piece.segment, piece.regions) == length

    if options["types"]:
        return first_tokens(texts, row, name, lambda p: (fits(p), [texts.form_ranks(p, forms)]))
    return tokens_counted(texts, row, name, fits)


def _units(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    texts, length = GroupedTokens(subject, options["per"]), row.number("length")
    sizes = UnitSizes(texts, LanguageOptions.among(options), options["vowelless"])
    size, units = sizes.of(options["unit"]), MeasuredUnits(texts, options["of"])
    return units.of_row(row, lambda scope, stretches: size(scope, stretches) == length)


def describe_length(row: RowKey, options: Options) -> str:
    names_a_text = "document" in row and options.get("per") != "document"
    document = f" in {row.text('document')}" if names_a_text else ""
    return f"the length {row.number('length')}{document}{describe_group(row, options)}"


WORDS_OF_A_LENGTH = Drilldown(
    _words, describe_length, ("length", "document"), group_is_first=True, sides=("text_lengths",)
)
UNITS_OF_A_LENGTH = Drilldown(_units, describe_length, ("length",), group_is_first=True)
