"""The analyses and studies that a page can run, under the headings that users look for."""

from dataclasses import dataclass
from functools import cache

from ordcorpus.analyses.framework.definition import Analysis
from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.analyses.framework.registry import analysis_named
from ordcorpus.analyses.framework.topics import Topic
from ordcorpus.service.api.calls import client_parameters, served_analyses, study_parameters
from ordcorpus.service.pages.wording import PAGE, PageWording
from ordcorpus.studies.study import load_study, shipped_studies

_STUDIES = "Saved studies"
_OPTIONS_IN_SIGHT = 3


@dataclass(frozen=True)
class MenuItem:
    view: str
    title: str
    group: str
    description: str
    parameters: list[Parameter]
    definition: Analysis | None
    """The analysis, or the one that a study starts with, unless the study has its own query."""
    is_study: bool = False
    needs: str = ""

    @property
    def command(self) -> str:
        return self.title if self.is_study or not self.definition else self.definition.command

    @property
    def summary(self) -> str:
        return " ".join(self.description.split("\n\n")[0].split())

    @property
    def search_words(self) -> str:
        """All that is said of it and of its options, since users seldom know its name."""
        helps = (f"{parameter.name} {PAGE(parameter.help.text)}" for parameter in self.parameters)
        specific = (text for text in helps if not text.startswith(("per ", "by ")))
        return " ".join([self.command, self.group, self.description, *specific]).lower()

    @property
    def wording(self) -> PageWording:
        every = {p.name for p in self.definition.parameters} if self.definition else set()
        return PageWording(every - {parameter.name for parameter in self.parameters})

    @property
    def takes_corpus(self) -> bool:
        return not self.definition or self.definition.may_take_corpus

    @property
    def takes_hits(self) -> bool:
        return bool(self.definition and self.definition.may_take_query and not self.is_study)

    @property
    def needs_a_query(self) -> bool:
        return bool(self.definition and self.definition.takes_query)

    @property
    def stops_early(self) -> bool:
        """Whether its first rows come sooner than all of them."""
        every = self.definition.parameters if self.definition else []
        return not self.is_study and any(parameter.name == "limit" for parameter in every)

    @property
    def first_options(self) -> tuple[str, ...]:
        if self.definition and not self.is_study and self.definition.first_options is not None:
            return self.definition.first_options
        optional = [parameter.name for parameter in self.parameters if not parameter.required]
        return tuple(optional[:_OPTIONS_IN_SIGHT])

    @property
    def runs_unasked(self) -> bool:
        """Others may take minutes, so their forms come first."""
        return bool(self.definition and self.definition.runs_unasked and not self.is_study)


@cache
def offers() -> dict[str, MenuItem]:
    """By their views, in the order of their groups."""
    listed = [_of_analysis(analysis) for analysis in served_analyses().values()]
    studies = map(_of_study, shipped_studies())
    served = served_analyses().values()
    listed += (offer for offer in studies if offer.definition is None or offer.definition in served)
    order = [*Topic, _STUDIES]
    listed.sort(key=lambda offer: (order.index(offer.group), offer.title))
    return {offer.view: offer for offer in listed}


def has_own_page(command: str) -> bool:
    definition = analysis_named(command)
    return bool(definition and definition.own_page)


def _of_analysis(definition: Analysis) -> MenuItem:
    return MenuItem(
        definition.own_page or f"analyses/{definition.command}",
        definition.title,
        definition.topic,
        definition.description.replace("`", ""),
        [parameter for parameter in client_parameters(definition) if parameter.name != "page"],
        definition,
    )


def _of_study(name: str) -> MenuItem:
    study = load_study(name)
    first = analysis_named(study.analysis) if study.analysis and not study.query else None
    return MenuItem(
        f"studies/{name}",
        name,
        _STUDIES,
        PAGE(study.description),
        [parameter for parameter in study_parameters(name) if parameter.name != "query"],
        first,
        is_study=True,
        needs=study.needs,
    )


@cache
def model_names() -> list[str]:
    from ordcorpus.analyses.fitting.families import FAMILIES

    models = (model for family in FAMILIES.values() for model in family.models)
    return ["all", *FAMILIES, *models]
