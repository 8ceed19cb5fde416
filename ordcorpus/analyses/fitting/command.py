"""`fit`: one command for every model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from ordcorpus.analyses.fitting.outcomes import FitOutcome, FitRequest
from ordcorpus.analyses.fitting.result import Fits, tabulated
from ordcorpus.analyses.fitting.samples import read_data
from ordcorpus.analyses.framework.definition import Help, TableKind, Topic, analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.errors import UsageError, listing

if TYPE_CHECKING:
    from ordcorpus.analyses.fitting.families import Family

Estimator = Literal[
    "ml", "min_chi2", "moments", "least_squares", "ratios", "weighted_ratios", "linearised"
]
_MOST_PROBLEMS_SHOWN = 15


@analysis(
    topic=Topic.FITTING,
    gives=(TableKind.SCORES, TableKind.FEATURE_MATRIX),
    takes=(
        TableKind.NUMBERS,
        TableKind.SCORES,
        TableKind.FREQUENCIES,
        TableKind.SPECTRUM,
        TableKind.SENSES,
        TableKind.TEXT_LENGTHS,
        TableKind.FEATURE_MATRIX,
    ),
    title="Fit a model",
)
def fit(
    table: InputTable,
    model: Annotated[str, Help("A model, a family of models, or all.")],
    *,
    x: Annotated[str | None, Help("The column of x, by name or number.", metavar="COLUMN")] = None,
    y: Annotated[Sequence[str], Help("The column of y, or of counts.", metavar="COLUMN")] = (),
    per: Annotated[
        str | None, Help("Fit apart for each value of this column.", metavar="COLUMN")
    ] = None,
    up_to: Annotated[float | None, Help("Leave out the rows with a larger x.")] = None,
    estimator: Annotated[
        Estimator | None, Help("If not ml for distributions, or least_squares for curves.")
    ] = None,
    fixed: Annotated[
        Sequence[str], Help("Hold a parameter at a value.", metavar="NAME=VALUE")
    ] = (),
    min_expected: Annotated[
        float, Help("For X2, merge classes until they expect this many.", exclusive=True)
    ] = 1,
    first_class: Annotated[int | None, Help("Where a distribution starts, if not at 1.")] = None,
    check_moments: Annotated[
        bool, Help("Test the mean and variance against samples from the distribution.")
    ] = False,
    simulations: Annotated[
        int, Help("With check_moments: how many samples.", least=100, most=1_000_000)
    ] = 2000,
    seed: Annotated[int, Help("With check_moments: the same seed gives the same samples.")] = 0,
    pool: Annotated[
        int | None, Help("Fit the means of this many points; 10 for arens-altmann.", least=1)
    ] = None,
    forecast: Annotated[Sequence[str], Help("Give the curve's value at this x.", metavar="X")] = (),
    max_index: Annotated[
        int, Help("The most consonants in a syllable's onset or coda.", least=2, most=20)
    ] = 3,
) -> Fits:
    """Fit a distribution or a law to a table, or rank all that apply.

    MODEL is all, a model such as singh-poisson, zipf-mandelbrot, menzerath, piotrowski, weibull
    or fzm, or a family: distributions, curves, change, growth, syllables, spectrum, patterns.
    TABLE has two columns, x and y, or is a saved result.

    Example:
        >>> [fitted] = corpus.where(language="ru").word_lengths().fit("singh-poisson")
        >>> round(fitted["theta"], 2), round(fitted["alpha"], 2)
        (0.81, 0.83)
    """
    from ordcorpus.analyses.fitting.comparing import (
        between_groups,
        fit_each,
        models_named,
        ranked_by,
    )

    data = read_data(table, x, y, per, up_to)
    family, models = models_named(model, data)
    _refuse_idle_options(
        family,
        fixed=bool(fixed),
        min_expected=min_expected != 1,
        first_class=first_class is not None,
        check_moments=check_moments,
        pool=pool is not None,
        forecast=bool(forecast),
        max_index=max_index != 3,
    )
    if fixed and len(models) > 1:
        raise UsageError("a parameter can be fixed in one model only; name the model")
    request = FitRequest(
        estimator=_estimator(family, estimator),
        fixed=dict(map(_assignment, fixed)),
        min_expected=min_expected,
        first_class=first_class,
        pool=pool,
        max_index=max_index,
        forecast=np.array([_number(size, "forecast") for size in forecast]),
        simulations=simulations * check_moments,
        seed=seed,
    )
    outcomes = fit_each(family, models, data, request)
    notes = [*data.notes, *_notes(outcomes, len(models) > 1, bool(data.group_name))]
    if len(models) > 1:
        statistic = next(filter(None, map(ranked_by, outcomes)))
        notes.insert(0, f"The family {family.name}, best first by {statistic}.")
    provenance = {"estimator": request.estimator, "x": data.x_name, "y": y or data.y_name}
    return tabulated(
        outcomes,
        data,
        between_groups(family, models, data, outcomes),
        provenance={**provenance, "per": data.group_name},
        notes=tuple(notes),
    )


def _estimator(family: "Family", asked: str | None) -> str:
    if asked is not None and asked not in family.estimators:
        choices = listing(family.estimators)
        raise UsageError(
            f"{asked} is no estimator for the family {family.name}, which has {choices}"
        )
    return asked or family.estimators[0]


def _refuse_idle_options(family: "Family", **given: bool) -> None:
    for option, is_given in given.items():
        if is_given and option not in family.options:
            raise UsageError(f"{option} does not apply to the models of the family {family.name}")


def _assignment(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f'fixed takes a name and a value, such as "n=9", not "{text}"')
    return name.strip(), _number(value, name.strip())


def _number(text: str, name: str) -> float:
    try:
        if np.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UsageError(f'{name} must be a number such as 250000 or 0.75, not "{text}"')


def _notes(outcomes: list[FitOutcome], is_ranking: bool, has_groups: bool) -> list[str]:
    """What holds for every fit is said once, and the rest names its model and group."""

    def name(outcome: FitOutcome) -> str:
        label = "(no value)" if outcome.label is None else str(outcome.label)
        if not has_groups:
            return outcome.model if is_ranking else ""
        return f"{outcome.model} in {label}" if is_ranking else label

    fitted = [outcome for outcome in outcomes if not outcome.problem]
    concerned: dict[str, list[FitOutcome]] = {}
    for outcome in fitted:
        for note in outcome.notes:
            concerned.setdefault(note, []).append(outcome)
    notes = [
        note if len(fits) == len(fitted) else f"{listing(map(name, fits), 5)}: " + note
        for note, fits in concerned.items()
    ]
    problems = [
        f"No fit for {name(outcome)}: " + outcome.problem + "."
        for outcome in outcomes
        if outcome.problem
    ]
    if len(problems) > _MOST_PROBLEMS_SHOWN:
        problems = [f"{len(problems):,} fits failed; a saved table says why in the column problem."]
    return notes + problems
