"""What is wrong with each document, and where."""

from typing import Annotated

from ordcorpus.analyses.framework.definition import Help, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.analyses.quality.result import QualityReport
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus


def _row_hits(subcorpus: Subcorpus, row: RowKey, *, min_duplicate: int) -> Matches:
    from ordcorpus.analyses.quality.findings import suspect_hits
    from ordcorpus.analyses.quality.survey import Survey

    return suspect_hits(Survey(subcorpus, min_duplicate), row.text("document"), row.text("word"))


@analysis(
    topic=Topic.VOCABULARY,
    gives=(TableKind.SCORES, TableKind.FEATURE_MATRIX),
    drilldown=Drilldown(
        _row_hits,
        lambda row, _: f"the suspect “{row.text('word')}” in {row.text('document')}",
        ("document", "word"),
        sides=("suspects",),
        has_main_table=False,
    ),
)
def quality(
    subcorpus: Subcorpus,
    *,
    min_duplicate: Annotated[int, Help("The fewest words in a duplicate.", least=20)] = 100,
) -> QualityReport:
    """Estimate each document's share of wrong words, and find duplicates, foreign text and debris.

    The side table `spans` has the passages, `suspects` the words, and `sections` the error rate
    along each document. Save a .html file for a report.

    Example:
        >>> report = corpus.where(language="en").quality()
        >>> [row["document"] for row in report if row["duplicate"]]
        []
        >>> report.save("quality.html")
    """
    from ordcorpus.analyses.quality import findings
    from ordcorpus.analyses.quality.survey import Survey

    survey = Survey(subcorpus, min_duplicate)
    tables = {
        "spans": findings.spans_table(survey),
        "suspects": findings.suspects_table(survey),
        "sections": findings.sections_table(survey),
    }
    documents = findings.documents_table(survey, tables["spans"])
    return QualityReport(documents, tables, notes=findings.notes_on(survey, documents))
