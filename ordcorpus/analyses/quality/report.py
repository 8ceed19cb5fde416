"""What is wrong with each document, and where."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Annotated

from ordcorpus.analyses.framework.definition import Help, Topic, analysis
from ordcorpus.results.result import BARS, Result
from ordcorpus.search.subcorpus import Subcorpus

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class QualityReport(Result):
    """Saved as .html, this is a page with plots and advice."""

    has_page = True

    def write(self, file: IO[bytes], format: str, *, for_excel: bool = False) -> None:
        if format == "html":
            from ordcorpus.analyses.quality.page import page

            file.write(page(self).encode())
        else:
            super().write(file, format, for_excel=for_excel)

    def plot(self, *, top: int = BARS) -> "Figure":
        from ordcorpus.analyses.quality.plots import errors_plot

        return errors_plot(self.table, top)


@analysis(topic=Topic.VOCABULARY)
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
