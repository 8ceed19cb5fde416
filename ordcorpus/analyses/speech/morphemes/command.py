"""Words with their morphemes."""

import pyarrow as pa

from ordcorpus.analyses.counting.listed_hits import as_hits
from ordcorpus.analyses.framework.definition import MinFrequency, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.analyses.speech.morphemes.options import ClassTier, MorphemeTier
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus

_COLUMNS = pa.schema(
    {
        "word": pa.string(),
        "frequency": pa.int64(),
        "morphemes": pa.string(),
        "classes": pa.string(),
        "source": pa.string(),
        "confidence": pa.float64(),
        "undivided": pa.int64(),
    }
)


def _row_hits(
    subcorpus: Subcorpus,
    row: RowKey,
    *,
    morpheme_tier: str | None,
    class_tier: str | None,
    **_: object,
) -> Matches:
    from ordcorpus.analyses.speech.morphemes.proposing import Proposer

    word, selected = row.text("word"), Proposer(subcorpus, morpheme_tier, class_tier).selected
    found = {s.annotations.segment: s.hosts.occurrences(subcorpus, word) for s in selected}
    return as_hits(subcorpus, word, lambda scope: found[scope.segment], is_plain=False)


@analysis(
    topic=Topic.SPEECH,
    last_needed_column="source",
    drilldown=Drilldown(_row_hits, lambda row, _: f"the word “{row.text('word')}”", ("word",)),
)
def morphemes(
    subcorpus: Subcorpus,
    *,
    morpheme_tier: MorphemeTier = None,
    class_tier: ClassTier = None,
    min_frequency: MinFrequency = 1,
) -> Result:
    """Divide words into classified morphemes, as learned from the corpus's morpheme tiers.

    The side table `accuracy` says how well that works on words that were held out.

    Example:
        >>> words = corpus.where(language="ru").morphemes()
        >>> [(row["morphemes"], row["source"]) for row in words if row["word"] == "звонила"]
        [('звон-и-л-а', 'annotators')]
    """
    from ordcorpus.analyses.speech.morphemes.proposing import Proposer
    from ordcorpus.language.morphemes.morphemes import classes_label, forms_label

    proposer = Proposer(subcorpus, morpheme_tier, class_tier)
    frequencies, undivided = proposer.frequencies
    rows = [
        {
            "word": word,
            "frequency": frequencies[word],
            "morphemes": forms_label(division),
            "classes": classes_label(division) if proposer.class_tiers else None,
            "source": "annotators" if word in proposer.examples else "automatic",
            "confidence": round(confidence, 3),
            "undivided": undivided[word],
        }
        for word, (division, confidence) in proposer.proposals.items()
        if frequencies[word] >= min_frequency
    ]
    table = pa.Table.from_pylist(rows, _COLUMNS)
    return Result(
        table.sort_by([("frequency", "descending"), ("word", "ascending")]),
        {"accuracy": proposer.accuracy()},
        proposer.provenance(),
        tuple(proposer.notes()),
    )
