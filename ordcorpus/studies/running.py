"""Making a study's tables from analyses, counts of queries, and formulas."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses import ANALYSES
from ordcorpus.analyses.definition import Analysis, Parameter, analysis_named, every_analysis
from ordcorpus.analyses.given_table import GivenTable
from ordcorpus.analyses.groups import Groups
from ordcorpus.errors import UsageError, counted, listing, suggestion
from ordcorpus.model.arrays import as_numpy, flat, strings
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.names import structure_names
from ordcorpus.search.searching import search
from ordcorpus.search.selection import Selection
from ordcorpus.studies.formulas import evaluate
from ordcorpus.studies.people import described
from ordcorpus.studies.study import Study, Table
from ordcorpus.version import VERSION

_Columns = dict[str, pa.Array]
_IS_WORD = f'kind="{"|".join(COUNTED_KINDS)}"'


def run_study(study: Study, selection: Selection, options: dict[str, Any]) -> Result:
    try:
        return _Run(study, selection, options).result()
    except UsageError as error:
        needs = f"\nThis study is for {study.needs}." if study.needs else ""
        raise UsageError(f"{study.name}: {error}{needs}") from None


class _Run:
    def __init__(self, study: Study, selection: Selection, options: dict[str, Any]) -> None:
        self._study, self._selection, self._options = study, selection, options
        self._hits = cache(lambda query: search(selection, query))
        self._count = cache(self._counted)

    def result(self) -> Result:
        study, selection = self._study, self._selection
        self._check_words()
        main = self._table(study, study.options | self._options)
        tables, notes = dict(main.tables), [*main.notes, *study.notes]
        for name, table in study.tables.items():
            try:
                tables[name] = self._side_table(table, main.table)
            except UsageError as error:
                notes.append(f'There is no table "{name}": {error}')
        if tables:
            notes.append(f"Side tables, for --table: {listing(tables)}.")
        provenance = {
            **selection.provenance(),
            **main.provenance,
            "study": study.name,
            **{f"count {name}": query for name, query in study.counts.items()},
            "ordcorpus": VERSION,
        }
        if study.columns:
            # A view and a plot would otherwise take these for the analysis's own columns.
            provenance |= {"analysis": study.name, "query": None}
        return replace(
            main,
            tables=tables,
            provenance={key: value for key, value in provenance.items() if value is not None},
            notes=tuple(dict.fromkeys((*selection.notes, *notes))),
            location=selection.location,
        )

    def _check_words(self) -> None:
        """Other conventions would give a table that looks right and is not."""
        if not (structure := self._study.words_within):
            return
        outside = self._selection.size[1]
        if structure in structure_names(self._selection.index):
            outside -= self._hits(f"[{_IS_WORD}] within {structure}").total
        if outside:
            raise UsageError(
                f"no {structure} holds {counted(outside, 'word')} of this corpus. "
                "Import them again, or leave them out with --where."
            )

    def _side_table(self, table: Table, main: pa.Table) -> pa.Table:
        if table.sum_by is None:
            known = _option_names(table) - table.options.keys()
            shared = {name: value for name, value in self._options.items() if name in known}
            return self._table(table, table.options | shared).table
        if table.sum_by not in main.column_names:
            raise UsageError(f'the main table has no column "{table.sum_by}"')
        keys = flat(main[table.sum_by])
        labels = keys.unique().sort()
        groups = as_numpy(pc.index_in(keys, labels))
        sums = {"rows": pa.array(np.bincount(groups, minlength=len(labels)))}
        for name, column in zip(main.column_names, main.columns, strict=True):
            if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
                total = np.bincount(groups, as_numpy(column.fill_null(0)), len(labels))
                sums[name] = pa.array(total).cast(column.type)
        sums[table.sum_by] = labels
        formulas = table.columns or {name: name for name in (table.sum_by, *sums)}
        return pa.table(
            {n: evaluate(f, sums, sums.__getitem__, len(labels)) for n, f in formulas.items()}
        )

    def _table(self, table: Table, options: dict[str, Any]) -> Result:
        per = options.get("per")
        result = self._analysed(table, options)
        if not (table.columns or table.rows or table.flags or table.person.fields or table.plot):
            return result
        given: _Columns = {n: flat(result.table[n]) for n in result.table.column_names}
        labels = None
        if per and table.analysis:
            labels = given[f"per_{per}" if f"per_{per}" in given else per]
            if table.person.fields:
                given |= described(self._selection, per, table.person, labels)
        if table.flags and (table.analysis != "freq" or table.query):
            raise UsageError("flags need the analysis freq, without a query")
        for attribute in table.flags:
            given[attribute] = self._flag(attribute, options, given, labels)
        pieces = []
        if table.analysis:
            formulas = table.columns or {name: name for name in given if given[name] is not labels}
            pieces.append(self._computed(formulas, given, per, labels, len(result)))
        groups = Groups(self._selection, per).labels if per and table.rows else None
        size = 1 if groups is None else len(groups)
        for row in filter(None, table.rows):
            (heading, text), *_ = row.items()
            label = {f"{heading} ": strings([text] * size)}
            pieces.append(self._computed(row | {heading: f"{heading} "}, label, per, groups, size))
        try:
            made = pa.concat_tables(pieces, promote_options="permissive")
        except pa.ArrowException:
            raise UsageError("rows: a column holds both text and numbers") from None
        if per and table.rows:
            made = made.take(pc.sort_indices(made.column(0)))
        chart = _chart(table, made, per)
        return Result(made, result.tables, result.provenance, result.notes, chart=chart)

    def _analysed(self, table: Table, options: dict[str, Any]) -> Result:
        if table.analysis is None:
            if not table.rows or table.columns:
                raise UsageError("a table needs an analysis, or else rows and no columns")
            for unknown in options.keys() - _option_names(table):
                raise UsageError(f'unknown option "{unknown}". {suggestion(unknown, ["per"])}')
            return Result(pa.table({}), provenance={"analysis": self._study.name, **options})
        first, *later = steps = _steps(table)
        if table.query and not first.may_take_query:
            raise UsageError(f"{table.analysis} takes no query")
        if first.takes_query and not table.query:
            raise UsageError(f"{table.analysis} needs a query")
        if not first.may_take_corpus:
            raise UsageError(f"{table.analysis} takes a table, so it belongs under `then`")
        for step in later:
            if not step.may_take_table:
                raise UsageError(f"{step.command} takes no table, so it cannot follow another")
        for unknown in options.keys() - (known := _option_names(table)):
            raise UsageError(f'unknown option "{unknown}". {suggestion(unknown, sorted(known))}')
        subject: Any = self._hits(table.query) if table.query else self._selection
        left = dict(options)
        saved_options = [table.options, *(step.options for step in table.then)]
        for step, saved in zip(steps, saved_options, strict=True):
            # An option that the user gives goes to the first step that has it.
            own = {p.name: _typed(p, left.pop(p.name)) for p in step.parameters if p.name in left}
            own = saved | own
            if missing := [p.name for p in step.parameters if p.required and p.name not in own]:
                raise UsageError(f"{step.command} needs a {listing(missing)}")
            subject = GivenTable(step.run(subject, **own))
        return subject.result

    def _computed(
        self,
        formulas: dict[str, str],
        given: _Columns,
        per: str | None,
        labels: pa.Array | None,
        size: int,
    ) -> pa.Table:
        """Some rows, each with its group's label first. A count is that of the row's group."""

        def column(name: str) -> pa.Array:
            if name in given:
                return given[name]
            counts = self._count(self._study.counts[name], per, None)
            if labels is None:
                return pa.repeat(counts["hits"][0], size)
            rows = pc.index_in(labels.cast("string"), flat(counts.column(-1)).cast("string"))
            return flat(counts["hits"].take(rows).fill_null(0))

        names = [*given, *self._study.counts]
        columns = {name: evaluate(f, names, column, size) for name, f in formulas.items()}
        grouping = {} if labels is None else {f"per_{per}" if per in columns else per: labels}
        return pa.table(grouping | columns)

    def _counted(self, query: str, per: str | None, by: str | None) -> pa.Table:
        return ANALYSES["count"].run(self._hits(query), per=per, by=by).table

    def _flag(
        self, attribute: str, options: dict[str, Any], given: _Columns, labels: pa.Array | None
    ) -> pa.Array:
        """Whether all, or only part, of the words that each row counts have an attribute."""
        if attribute not in self._selection.index.attributes:
            return pa.nulls(len(given["item"]), pa.string())
        query = f'[{_IS_WORD} & {attribute}=".+"]'
        counts = self._count(query, options.get("per"), options.get("by", "lc"))

        def keys(items: pa.Array, groups: pa.Array | None) -> pa.Array:
            own = "" if groups is None else groups.cast("string").fill_null("")
            return flat(pc.binary_join_element_wise(own, items, "\0"))

        known = keys(counts["item"], None if labels is None else counts.column(-1))
        flagged = counts["hits"].take(pc.index_in(keys(given["item"], labels), known))
        return flat(pc.if_else(pc.equal(flagged, given["frequency"]), "yes", "partly"))


def _steps(table: Table) -> list[Analysis]:
    steps = []
    for name in filter(None, (table.analysis, *(step.analysis for step in table.then))):
        if not (definition := analysis_named(name)):
            raise UsageError(f'unknown analysis "{name}". {suggestion(name, every_analysis())}')
        steps.append(definition)
    return steps


def _option_names(table: Table) -> set[str]:
    return {parameter.name for step in _steps(table) for parameter in step.parameters} or {"per"}


def _typed(parameter: Parameter, value: Any) -> Any:
    return parameter.parsed(value) if isinstance(value, str) else value


def _chart(table: Table, made: pa.Table, per: str | None) -> Chart | None:
    """`plot` names the columns that label the bars, and last the one that gives their length."""
    for unknown in set(table.plot) - set(made.column_names):
        raise UsageError(
            f'plot: unknown column "{unknown}". {suggestion(unknown, made.column_names)}'
        )
    labels = (*made.column_names[: bool(per)], *table.plot[:-1])
    return Chart(labels, table.plot[-1], table.plot[-1]) if table.plot and labels else None
