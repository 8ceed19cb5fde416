"""An analysis, and those that a study or a request runs on its table in turn."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ordcorpus.analyses.framework.definition import Analysis, Subject
from ordcorpus.analyses.framework.parameters import Parameter
from ordcorpus.analyses.framework.registry import analysis_named, every_analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.results.result import Result
from ordcorpus.studies.study import StudyStep, StudyTable
from ordcorpus.util.arguments import refuse_unknown_options


def chained(result: Result, steps: Iterable[StudyStep], *, keep_tables: bool = False) -> Result:
    """With `keep_tables`, the tables before stay as side tables, and the main one as `data`."""
    for step in steps:
        given = result.side(step.on) if step.on else result
        made = _analysis(step.analysis).run(InputTable(given), **step.options)
        if keep_tables:
            made = replace(made, tables={"data": result.table, **result.tables, **made.tables})
        result = made
    return result


class Chains:
    """Several tables of a study may begin with the same analysis, which is then run once."""

    def __init__(self) -> None:
        self._begun: dict[str, Result] = {}

    def run(self, table: StudyTable, subject: Subject, options: dict[str, Any]) -> Result:
        first, *later = steps_of(table)
        for analysis in later:
            if not analysis.may_take_table:
                raise UsageError(f"{analysis.command} takes no table, so it cannot follow another")
        refuse_unknown_options(options, sorted(option_names(table)))
        left = dict(options)
        first_options = _taken(first, table.options, left)
        key = repr((first.name, table.query, sorted(first_options.items())))
        if key not in self._begun:
            self._begun[key] = first.run(subject, **first_options)
        steps = [
            replace(step, options=_taken(analysis, step.options, left))
            for analysis, step in zip(later, table.then, strict=True)
        ]
        result = chained(self._begun[key], steps, keep_tables=True)
        if table.side is None:
            return result
        return replace(result.side(table.side), tables={"data": result.table, **result.tables})


def _taken(step: Analysis, saved: dict[str, Any], left: dict[str, Any]) -> dict[str, Any]:
    """An option that the user gives goes to the first step that has it."""
    options = saved | {
        p.name: _typed(p, left.pop(p.name)) for p in step.parameters if p.name in left
    }
    if missing := [p.name for p in step.parameters if p.required and p.name not in options]:
        raise UsageError(f"{step.command} needs a {listing(missing)}")
    return options


def _typed(parameter: Parameter, value: Any) -> Any:
    return parameter.parsed(value) if isinstance(value, str) else value


def steps_of(table: StudyTable) -> list[Analysis]:
    names = (table.analysis, *(step.analysis for step in table.then))
    return [_analysis(name) for name in names if name]


def _analysis(name: str) -> Analysis:
    if not (definition := analysis_named(name)):
        raise UsageError(f'unknown analysis "{name}". {suggestion(name, every_analysis())}')
    return definition


def option_names(table: StudyTable) -> set[str]:
    return {parameter.name for step in steps_of(table) for parameter in step.parameters} or {"per"}
