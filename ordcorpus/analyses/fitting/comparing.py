"""Choosing the models that apply, fitting each to each group, and ranking them."""

import math
import re
from dataclasses import replace
from itertools import combinations

from ordcorpus.analyses.fitting.families import FAMILIES, Family
from ordcorpus.analyses.fitting.outcomes import FitOutcome, FitRequest, Row
from ordcorpus.analyses.fitting.samples import Data, Sample
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.stats.models.estimation import FitError
from ordcorpus.stats.models.regression import slope_test
from ordcorpus.stats.models.saturation import harmony

_FAMILY_FOR = {
    "ranks": "distributions",
    "classes": "distributions",
    "points": "curves",
    "texts": "curves",
}
_ONLY_BY_NAME = ("arens-altmann", "menzerath-kelih")
"""One is fitted to other points than the rest, and the other holds for Serbian alone."""
_POWER_LAWS = ("menzerath", "arens-altmann")
_MOST_PAIRED_GROUPS = 100


def models_named(name: str, data: Data) -> tuple[Family, list[str]]:
    """One model, a family's, or for "all" those of the family that suits the data."""
    plain = re.sub(r"[\s_–]+", "-", name.strip().lower()).replace("ö", "o")
    for family in FAMILIES.values():
        if plain in family.models:
            return family, [plain]
    family_name = _FAMILY_FOR.get(data.kind, data.kind) if plain == "all" else plain
    if (chosen := FAMILIES.get(family_name)) is None:
        every = [model for family in FAMILIES.values() for model in family.models]
        guess = suggestion(plain, ["all", *FAMILIES, *every]).partition("Choose")[0]
        lists = "".join(
            f"\n  {family.name}: {', '.join(family.models)}" for family in FAMILIES.values()
        )
        raise UsageError(f'unknown model "{name}". {guess}Give all, a family or a model:{lists}')
    return chosen, [model for model in chosen.models if model not in _ONLY_BY_NAME]


def fit_each(
    family: Family, models: list[str], data: Data, request: FitRequest
) -> list[FitOutcome]:
    """Group by group, the best model first. If no fit succeeds, that is an error."""

    def attempt(model: str, sample: Sample) -> FitOutcome:
        try:
            outcome = family.fit(model, sample, data, request)
        except FitError as error:
            outcome = FitOutcome(model, problem=error.message)
        return replace(outcome, label=sample.label, estimator=request.estimator)

    outcomes = [
        outcome
        for sample in data.samples
        for outcome in sorted((attempt(model, sample) for model in models), key=_badness)
    ]
    if all(outcome.problem for outcome in outcomes):
        first = outcomes[0]
        which = f"no model fits. {first.model}" if len(models) > 1 else first.model
        where = f" to any {data.group_name}. For {first.label}" if len(data.samples) > 1 else ""
        raise FitError(f"{which} cannot be fitted{where}: " + (first.problem or ""))
    return outcomes


def ranked_by(outcome: FitOutcome) -> str | None:
    statistics = (name for name in ("AIC", "X2", "R2") if outcome.statistics.get(name) is not None)
    return next(statistics, None)


def _badness(outcome: FitOutcome) -> float:
    if (statistic := ranked_by(outcome)) is None:
        return math.inf
    return outcome.statistics[statistic] * (-1 if statistic == "R2" else 1)


def between_groups(
    family: Family, models: list[str], data: Data, outcomes: list[FitOutcome]
) -> dict[str, list[Row]]:
    """The side tables that compare groups with each other."""
    fitted = [outcome for outcome in outcomes if not outcome.problem]
    if family.name == "growth":
        limits = {
            model: [fit.parameters["k"] for fit in fitted if fit.model == model] for model in models
        }
        rows = [
            {"model": model, **harmony(min(ks), max(ks))}
            for model, ks in limits.items()
            if len(ks) > 1
        ]
        return {"harmony": rows} if rows else {}
    laws = [outcome for outcome in fitted if outcome.model in _POWER_LAWS]
    if not 1 < len(laws) <= _MOST_PAIRED_GROUPS:
        return {}
    return {"slopes": [_slope_row(one, other) for one, other in combinations(laws, 2)]}


def _slope_row(one: FitOutcome, other: FitOutcome) -> Row:
    row = {"first": one.label, "second": other.label}
    columns = [fit.points[name] for fit in (one, other) for name in ("x", "observed")]
    try:
        return row | slope_test(*columns)._asdict()
    except FitError as error:
        return row | {"problem": error.message}
