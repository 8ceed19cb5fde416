"""Making a study's tables from analyses, counts of queries, and formulas."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.frequency.hit_counts import count
from ordcorpus.errors import UsageError, counted, listing, suggestion
from ordcorpus.messages import advise
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.plan.names import structure_names
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.studies.chains import Chains, option_names, steps_of
from ordcorpus.studies.formulas import evaluate
from ordcorpus.studies.people import described
from ordcorpus.studies.study import Study, StudyTable
from ordcorpus.util.arguments import refuse_unknown_options
from ordcorpus.util.arrays import as_numpy, flat, strings
from ordcorpus.version import VERSION

_Columns = dict[str, pa.Array]
_IS_WORD = f'kind="{"|".join(COUNTED_KINDS)}"'


def study_result(study: Study, subject: Subcorpus | InputTable, options: dict[str, Any]) -> Result:
    options = dict(options)
    study = replace(study, query=options.pop("query", study.query))
    try:
        return _Run(study, subject, options).result()
    except UsageError as error:
        needs = "\nThis study is for " + study.needs + "." if study.needs else ""
        raise UsageError(f"{study.name}: " + error.message + needs) from None


class _Run:
    def __init__(
        self, study: Study, subject: Subcorpus | InputTable, options: dict[str, Any]
    ) -> None:
        self._study, self._subject, self._options = study, subject, options
        self._hits = cache(lambda query: search(self._subcorpus, query))
        self._chains = Chains()
        self._count = cache(self._counted)

    @property
    def _subcorpus(self) -> Subcorpus:
        if isinstance(self._subject, InputTable):
            raise UsageError("it takes a corpus, not a table")
        return self._subject

    def result(self) -> Result:
        study, subject = self._study, self._subject
        self._check_words()
        main = self._table(study, study.options | self._options)
        tables, notes = dict(main.tables), [*main._note_messages, *study.notes]
        for name, table in study.tables.items():
            try:
                tables[name] = self._side_table(table, main.table)
            except UsageError as error:
                notes.append(f'There is no table "{name}": ' + error.message)
        if tables:
            notes.append(advise("Side tables, for {table}: ") + f"{listing(tables)}.")
        provenance = {
            **subject.provenance(),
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
            notes=tuple(dict.fromkeys((*subject.notes, *notes))),
            location=subject.location,
        )

    def _check_words(self) -> None:
        """Other conventions would give a table that looks right and is not."""
        if not (structure := self._study.words_within):
            return
        outside = self._subcorpus.size[1]
        if structure in structure_names(self._subcorpus.index):
            outside -= self._hits(f"[{_IS_WORD}] within {structure}").total
        if outside:
            raise UsageError(
                f"no {structure} holds {counted(outside, 'word')} of this corpus. "
                + advise("Import them again, or leave them out with {where}.")
            )

    def _side_table(self, table: StudyTable, main: pa.Table) -> pa.Table:
        if table.analysis is None and (table.then or table.side):
            study = self._study
            table = replace(table, analysis=study.analysis, query=study.query)
            given = {n: value for n, value in self._options.items() if n in option_names(table)}
            return self._table(table, study.options | given).table
        if table.sum_by is None:
            known = option_names(table) - table.options.keys()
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

    def _table(self, table: StudyTable, options: dict[str, Any]) -> Result:
        per = options.get("per")
        result = self._analysed(table, options)
        if not (table.columns or table.rows or table.flags or table.person.fields or table.plot):
            return result
        given: _Columns = {n: flat(result.table[n]) for n in result.table.column_names}
        labels = None
        if per and table.analysis:
            labels = given[f"per_{per}" if f"per_{per}" in given else per]
            if table.person.fields:
                given |= described(self._subcorpus, per, table.person, labels)
        if table.flags and (table.analysis != "freq" or table.query):
            raise UsageError("flags need the analysis freq, without a query")
        for attribute in table.flags:
            given[attribute] = self._flag(attribute, options, given, labels)
        pieces = []
        if table.analysis:
            formulas = table.columns or {name: name for name in given if given[name] is not labels}
            pieces.append(self._computed(formulas, given, per, labels, len(result)))
        groups = Groups(self._subcorpus, per).labels if per and table.rows else None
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
        return Result(
            made,
            result.tables,
            result.provenance,
            result.notes,
            chart=chart,
            inputs=result.inputs,
            messages=result.messages,
        )

    def _analysed(self, table: StudyTable, options: dict[str, Any]) -> Result:
        if table.analysis is None:
            if not table.rows or table.columns:
                raise UsageError("a table needs an analysis, or else rows and no columns")
            refuse_unknown_options(options, option_names(table))
            return Result(pa.table({}), provenance={"analysis": self._study.name, **options})
        first = steps_of(table)[0]
        if table.query and not first.may_take_query:
            raise UsageError(f"{table.analysis} takes no query")
        if first.takes_query and not table.query:
            raise UsageError(f"{table.analysis} needs a query")
        if not first.may_take_corpus and isinstance(self._subject, Subcorpus):
            raise UsageError(f"{table.analysis} takes a table, not a corpus")
        subject = self._subject if first.may_take_table else self._subcorpus
        return self._chains.run(table, self._hits(table.query) if table.query else subject, options)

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
        return count(self._hits(query), per=per, by=by).table

    def _flag(
        self, attribute: str, options: dict[str, Any], given: _Columns, labels: pa.Array | None
    ) -> pa.Array:
        """Whether all, or only part, of the words that each row counts have an attribute."""
        if attribute not in self._subcorpus.index.attributes:
            return pa.nulls(len(given["item"]), pa.string())
        query = f'[{_IS_WORD} & {attribute}=".+"]'
        counts = self._count(query, options.get("per"), options.get("by", "lc"))

        def keys(items: pa.Array, groups: pa.Array | None) -> pa.Array:
            prefix = "" if groups is None else groups.cast("string").fill_null("")
            return flat(pc.binary_join_element_wise(prefix, items, "\0"))

        known = keys(counts["item"], None if labels is None else counts.column(-1))
        flagged = counts["hits"].take(pc.index_in(keys(given["item"], labels), known))
        return flat(pc.if_else(pc.equal(flagged, given["frequency"]), "yes", "partly"))


def _chart(table: StudyTable, made: pa.Table, per: str | None) -> Chart | None:
    """`plot` names the columns that label the bars, and last the one that gives their length."""
    if unknown_columns := set(table.plot) - set(made.column_names):
        unknown = min(unknown_columns)
        raise UsageError(
            f'plot: unknown column "{unknown}". {suggestion(unknown, made.column_names)}'
        )
    labels = (*made.column_names[: bool(per)], *table.plot[:-1])
    return Chart(labels, table.plot[-1], table.plot[-1]) if table.plot and labels else None
