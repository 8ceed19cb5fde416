"""The analyses and studies that a page can run, under the headings that users look for."""

import re
from dataclasses import dataclass
from functools import cache

from ordcorpus.analyses.framework.definition import Analysis, analysis_named
from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.service.api.calls import own_parameters, served_analyses, study_parameters
from ordcorpus.studies.study import load_study, shipped_studies

OWN_PAGES = {
    "kwic": "search",
    "freq": "frequencies",
    "collocates": "collocates",
    "circumcollocates": "circumcollocates",
    "keywords": "keywords",
    "entry": "entry",
}

_WORDS, _SPEECH, _CONTENTS = "Words and phrases", "Speech", "What the corpus holds"
_BY_COMMAND = {
    **dict.fromkeys(("timing", "durations", "recordings"), _SPEECH),
    **dict.fromkeys(("info", "documents", "annotations", "history", "diff"), _CONTENTS),
}
_BY_PACKAGE = {
    "lexical": "Vocabulary and the quality of texts",
    "quality": "Vocabulary and the quality of texts",
    "laws": "Lengths, sounds and quantitative laws",
    "stylometry": "Style and authorship",
    "variation": "Meaning, variation and change",
    "fitting": "Fitting models",
}
_STUDIES = "Saved studies"
_TITLES = {
    "kwic": "Search",
    "freq": "Frequencies",
    "entry": "Dictionary entry",
    "info": "Summary",
    "diff": "Differences between versions",
    "count": "Count hits",
    "ngrams": "N-grams",
    "fit": "Fit a model",
    "arens": "Arens's law",
    "menzerath": "Menzerath's law",
    "pca": "Principal components",
    "mds": "Multidimensional scaling",
    "spectrum": "Frequency spectrum",
    "growth": "Vocabulary growth",
}
_FIRST_OPTIONS = {
    "kwic": (),
    "freq": ("by", "per", "min_frequency"),
    "collocates": ("window", "by", "measure", "min_frequency"),
    "circumcollocates": ("length", "sort", "min_frequency"),
    "keywords": ("against", "by", "measure"),
    "entry": (),
}
_OPTIONS_IN_SIGHT = 3


@dataclass(frozen=True)
class Offer:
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
        return not self.is_study and any(own.name == "limit" for own in every)

    @property
    def first_options(self) -> tuple[str, ...]:
        optional = (own.name for own in self.parameters if not own.required)
        return _FIRST_OPTIONS.get(self.command, tuple(optional)[:_OPTIONS_IN_SIGHT])

    @property
    def runs_unasked(self) -> bool:
        """Others may take minutes, so their forms come first."""
        return self.command in OWN_PAGES or self.group in (_SPEECH, _CONTENTS)


@cache
def offers() -> dict[str, Offer]:
    """By their views, in the order of their groups."""
    found = [_of_analysis(own) for own in served_analyses().values()]
    studies = map(_of_study, shipped_studies())
    served = served_analyses().values()
    found += (own for own in studies if own.definition is None or own.definition in served)
    order = [_WORDS, _SPEECH, _CONTENTS, *_BY_PACKAGE.values(), _STUDIES]
    found.sort(key=lambda offer: (order.index(offer.group), offer.title))
    return {offer.view: offer for offer in found}


def _of_analysis(definition: Analysis) -> Offer:
    command, package = definition.command, definition.function.__module__.split(".")[2]
    return Offer(
        OWN_PAGES.get(command, f"analyses/{command}"),
        _TITLES.get(command) or command.replace("-", " ").capitalize(),
        _BY_COMMAND.get(command) or _BY_PACKAGE.get(package, _WORDS),
        definition.description.replace("`", ""),
        [own for own in own_parameters(definition) if own.name != "page"],
        definition,
    )


def _of_study(name: str) -> Offer:
    study = load_study(name)
    first = analysis_named(study.analysis) if study.analysis and not study.query else None
    return Offer(
        f"studies/{name}",
        name,
        _STUDIES,
        study.description,
        [own for own in study_parameters(name) if own.name != "query"],
        first,
        is_study=True,
        needs=re.sub(r", as in --.*|: --set .*", "", study.needs),
    )


@cache
def model_names() -> list[str]:
    from ordcorpus.analyses.fitting.families import FAMILIES

    models = (model for family in FAMILIES.values() for model in family.models)
    return ["all", *FAMILIES, *models]
