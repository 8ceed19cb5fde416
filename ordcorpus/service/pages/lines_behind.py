"""From a table's row to the address of its lines, and from that address back to the hits."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.repeats import DistinctSentences
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.windows import Reach
from ordcorpus.analyses.dictionary.circumcollocates import USUAL_SIDE, Frames
from ordcorpus.analyses.dictionary.headwords import Headword
from ordcorpus.analyses.dictionary.lexicography import Side
from ordcorpus.analyses.dictionary.sequence_finding import Request
from ordcorpus.analyses.dictionary.sequence_units import Words
from ordcorpus.analyses.dictionary.sequences import USUAL_LENGTH, USUAL_WINDOW, runs_asked_for
from ordcorpus.errors import UsageError
from ordcorpus.search.matches import Matches
from ordcorpus.search.refining import after_step, weight
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Selection
from ordcorpus.service.api.calls import served_analysis
from ordcorpus.service.pages import occurrences
from ordcorpus.service.pages.address import ON_HITS, Address, Step
from ordcorpus.service.pages.occurrences import Wording
from ordcorpus.service.pages.options import with_defaults

_Options = dict[str, Any]
_Subject = Selection | Matches

_NAMING_CELLS = {
    "freq": ("item",),
    "keywords": ("keyword",),
    "collocates": ("collocate",),
    "circumcollocates": ("pre", "post", "frequency"),
    "sequences": ("sequence", "group", "frequency", "tokens", "characters"),
    "entry": ("headword", "relation", "group", "collocate", "form", "lemma", "frequency"),
}
_DAMAGED = "this address names no row of a table; was all of it copied?"


def addresses(
    address: Address, analysis: str, rows: Iterable[dict[str, Any]], first: int = 0
) -> list[Address]:
    """Where the lines of each row from the `first` on are; nothing if the analysis has none."""
    if analysis not in _NAMING_CELLS:
        return []
    definition = served_analysis(analysis)
    options = [parameter.name for parameter in definition.parameters if parameter.kind is not list]
    seen: Counter[tuple[Any, ...]] = Counter()
    links = []
    for number, row in enumerate(rows):
        cells = {name: row[name] for name in _NAMING_CELLS[analysis] if row.get(name) is not None}
        if analysis == "freq" and address.get("per"):
            group = [*row.values()][-1]
            cells["group"] = None if group is None else str(group)
        seen[key := tuple(cells.items())] += 1
        namesakes = {"namesakes": seen[key] - 1} if seen[key] > 1 else {}
        if number >= first:
            links.append(address.behind(analysis, options, cells | namesakes))
    return links


def follow(subject: _Subject, step: Step) -> Matches:
    """The lines behind a row of what an analysis made of the subject."""
    if step.analysis not in _FINDERS:
        raise UsageError(_DAMAGED)
    definition = served_analysis(step.analysis)
    if not isinstance(subject, definition.subjects):
        raise UsageError(_DAMAGED)
    hits = _FINDERS[step.analysis](subject, step, with_defaults(definition, step.options))
    options = (f"{n}={value}" for n, value in step.options.pairs if not n.startswith(ON_HITS))
    made_by = " ".join([step.analysis, *options])
    return after_step(hits, f"lines behind {described(step)} in {made_by}", weight(hits), None)


def described(step: Step) -> str:
    cell = step.cell
    if step.analysis == "entry":
        word = cell("collocate") or cell("form") or cell("lemma")
        relation = cell("relation") or ("as a form of" if cell("form") else "holding")
        return f"“{word}” {relation} “{cell('headword')}”" if word else f"“{cell('headword')}”"
    if step.analysis == "circumcollocates":
        return f"the pair “{cell('pre')} … {cell('post')}”"
    if step.analysis == "sequences":
        return f"the sequence “{cell('sequence')}”"
    if step.analysis == "collocates":
        return f"the collocate “{cell('collocate')}”"
    per = step.options.get("per")
    group = f", {per} {cell('group') or 'unknown'}" if per else ""
    by = step.options.get("by", "lc")
    return f"{'the word' if by == 'lc' else by} “{cell('item') or cell('keyword')}”{group}"


def _listed(subject: _Subject, step: Step, options: _Options) -> Matches:
    item = step.cell("item") or step.cell("keyword")
    if isinstance(subject, Matches):
        hits = occurrences.in_form(subject, options["by"], item)
    else:
        items = Items(subject, options["by"], all_tokens=options["all_tokens"])
        hits = occurrences.tokens_of(items, item)
    per = options.get("per")
    return occurrences.in_group(hits, per, step.row.get("group")) if per else hits


def _collocate(hits: Matches, step: Step, options: _Options) -> Matches:
    hits, selection, windows = hits.in_text()[0], hits.selection, options["windows"]
    only = pos_test(selection.index, options["pos"]) if options["pos"] else None
    items = Items(selection, options["by"], all_tokens=options["all_tokens"], only=only)
    reach = Reach.of(*(options[n] for n in ("window", "left", "right", "windows", "boundary")))
    return occurrences.with_collocate(hits, items, step.cell("collocate"), reach, windows)


def _pair(hits: Matches, step: Step, options: _Options) -> Matches:
    headword, selection = _headword(hits, options), hits.selection
    words = Words(headword.hits.selection, options["by"], with_lemmas=bool(headword.rules))
    tags = options["pre_pos"], options["post_pos"]
    tests = [pos_test(selection.index, pos) if pos else None for pos in tags]
    frames = Frames(options["length"], headword.rules, *tests)
    return occurrences.with_pair(headword.hits, words, frames, _wording(step, "pre", "post"))


def _sequence(hits: Matches, step: Step, options: _Options) -> Matches:
    ranking = ("top", "measure", "min_frequency")
    finding = {name: value for name, value in options.items() if name not in ranking}
    headword, units, request = runs_asked_for(hits, **finding)
    hits, size = headword.hits, _number(step, "characters" if options["characters"] else "tokens")
    return occurrences.with_run(hits, units, request, _wording(step, "sequence", "group"), size)


def _of_entry(selection: Selection, step: Step, options: _Options) -> Matches:
    headword = _headword(search(selection, step.cell("headword")), options, always_lemma=True)
    hits, rules, selection = headword.hits, headword.rules, headword.hits.selection
    if "form" in step.row:
        return occurrences.in_form(hits, "lc", step.cell("form"))
    if "lemma" in step.row:
        by = "lemma" if "lemma" in selection.index.attributes else "lc"
        return occurrences.tokens_of(Items(selection, by), step.cell("lemma"))
    if "relation" not in step.row:
        return hits
    words = Words(selection, "lc", with_lemmas=True)
    if step.cell("relation") == "around":
        frames = Frames(USUAL_SIDE if rules else 1, rules)
        return occurrences.with_pair(hits, words, frames, _wording(step, "collocate"))
    side: Side = "left" if step.cell("relation") == "before" else "right"
    request = Request(
        side, USUAL_LENGTH, USUAL_WINDOW, adjacent=True, rules=rules, grouped=bool(rules)
    )
    return occurrences.with_run(hits, words, request, _wording(step, "collocate", "group"))


def _headword(hits: Matches, options: _Options, *, always_lemma: bool = False) -> Headword:
    headword = Headword.of(hits, raw=options["raw"], always_lemma=always_lemma)
    return headword.within(DistinctSentences(hits.selection)) if options["distinct"] else headword


def _wording(step: Step, *names: str) -> Wording:
    cells = tuple(map(step.cell, names))
    return Wording(cells, _number(step, "frequency"), _number(step, "namesakes"))


def _number(step: Step, name: str) -> int:
    try:
        return int(step.cell(name) or 0)
    except ValueError:
        raise UsageError(_DAMAGED) from None


_FINDERS: dict[str, Callable[[Any, Step, _Options], Matches]] = {
    "freq": _listed,
    "keywords": _listed,
    "collocates": _collocate,
    "circumcollocates": _pair,
    "sequences": _sequence,
    "entry": _of_entry,
}
