"""Dictionary entries as text for a terminal, and as HTML."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

from ordcorpus.analyses.dictionary.articles import Article, Collocation, Relation
from ordcorpus.errors import counted
from ordcorpus.results.display import printable
from ordcorpus.results.pages import as_html, template, whole_page

_HEADINGS = {"before": "Before it", "after": "After it", "around": "On both sides"}
_MEASURES = {"log_dice": "logDice", "mi": "MI", "mi3": "MI3", "log_likelihood": "log-likelihood"}
_LEAST_EXAMPLE = 16
_LISTED_WORDS = 12

_Block = tuple[str, list[Collocation]]
"""A group's heading, which may be empty, and its rows."""


def _sections(article: Article) -> Iterator[tuple[Relation, list[_Block]]]:
    sizes = {(group.relation, group.name): group.frequency for group in article.groups}
    for relation, rows in groupby(article.collocations, lambda row: row.relation):
        blocks = [
            (f"{name} ({sizes[relation, name]:,})" if name else "", list(members))
            for name, members in groupby(rows, lambda row: row.group)
        ]
        yield relation, blocks


def _measure(relation: Relation, provenance: Mapping[str, Any]) -> str:
    name = "log_likelihood" if relation == "around" else provenance["measure"]
    return _MEASURES.get(name, name.replace("_", " "))


def _score(row: Collocation) -> str:
    return "" if row.score is None else f"{row.score:.1f}"


def _summary(article: Article) -> str:
    if not article.hits:
        return "No hits"
    parts = [counted(article.hits, "hit")]
    if article.per_million is not None:
        parts.append(f"{article.per_million:,.2f} per million words")
    parts.append(f"in {counted(article.documents, 'document')}")
    if article.dp is not None:
        parts.append(f"dispersion DP {article.dp:.2f} (0 is even)")
    return " · ".join(parts)


def _word_lists(article: Article) -> Iterator[tuple[str, list[tuple[str, int]], str]]:
    """Each list's label, its first words, and what to say of the others."""
    forms = [] if [form for form, _ in article.forms] == [article.headword] else article.forms
    for label, words in (("Forms", forms), ("In longer words", article.longer)):
        if words:
            others = len(words) - _LISTED_WORDS
            yield label, words[:_LISTED_WORDS], f"and {others:,} more" if others > 0 else ""


def _remarks(article: Article, provenance: Mapping[str, Any]) -> list[str]:
    if article.hits and not article.collocations:
        return [f"No collocation occurs {counted(provenance['min_frequency'], 'time')} or more."]
    if not article.collocations:
        return []
    if not article.rules:
        return ["No parts of speech were used: these are all the runs that touch it."]
    return ["A row counts the forms of its phrase together."]


def _source(provenance: Mapping[str, Any]) -> str:
    parts = [PurePath(provenance["corpus"]).name, *provenance["where"]]
    if provenance["distinct"]:
        parts.append("each distinct sentence once")
    parts.append(f"the best {provenance['top']} rows of up to {provenance['groups']} groups a side")
    parts += [counted(provenance["words"], "word"), f"revision {provenance['revision'][:8]}"]
    return " · ".join([*parts, f"ordcorpus {provenance['ordcorpus']}"])


def text_page(articles: Sequence[Article], provenance: Mapping[str, Any], width: int | None) -> str:
    pages = ["\n".join(_lines(article, provenance, width)) for article in articles]
    return "\n\n\n".join(pages) + f"\n\n{_wrapped(_source(provenance), ' · ', width)}"


def _wrapped(text: str, separator: str, width: int | None) -> str:
    """Break a list between its items."""
    from rich.cells import cell_len

    first, *items = printable(text).split(separator)
    lines = [first]
    for item in items:
        if width and cell_len(lines[-1] + separator + item) > width:
            lines.append(f"  {item}")
        else:
            lines[-1] += separator + item
    return "\n".join(lines)


def _lines(article: Article, provenance: Mapping[str, Any], width: int | None) -> Iterator[str]:
    from rich.cells import cell_len, set_cell_size

    title = article.headword + (f"  {article.query}" if article.query != article.headword else "")
    yield from (printable(title), "=" * min(cell_len(title), width or 80))
    yield _wrapped(_summary(article), " · ", width)
    for label, words, others in _word_lists(article):
        listed = [*(f"{word} {count:,}" for word, count in words), *filter(None, [others])]
        yield _wrapped(f"{label}: {' · '.join(listed)}", " · ", width)
    yield from _remarks(article, provenance)
    phrases = max((cell_len(printable(row.phrase)) for row in article.collocations), default=0)
    phrases = max(phrases, *map(len, _HEADINGS.values()))
    for relation, blocks in _sections(article):
        measure = _measure(relation, provenance).replace("log-likelihood", "G²")
        heading = set_cell_size(_HEADINGS[relation].upper(), phrases + 4)
        yield from ("", f"{heading} {'count':>7} {measure:>7}")
        for name, rows in blocks:
            if name:
                yield f"  {printable(name)}"
            for row in rows:
                phrase = set_cell_size(printable(row.phrase), phrases)
                start = f"    {phrase} {row.frequency:7,} {_score(row):>7}  "
                yield (start + _example(row, width and width - cell_len(start))).rstrip()


def _example(row: Collocation, room: int | None) -> str:
    """Shorten the longer side until the example fits."""
    from rich.cells import cell_len

    left, match, right = map(printable, (row.left, f"[{row.match}]", row.right))
    if room is None:
        return left + match + right
    if room < max(_LEAST_EXAMPLE, cell_len(match) + 2):
        return ""
    while cell_len(left + match + right) > room:
        if cell_len(left) > cell_len(right):
            # A word at a time, or a character where words are not spaced.
            left = "…" + (left.partition(" ")[2] if " " in left else left[2:])
        else:
            right = (right.rpartition(" ")[0] if " " in right else right[:-2]) + "…"
    return left + match + right


def html_page(articles: Sequence[Article], provenance: Mapping[str, Any]) -> str:
    title = articles[0].headword if len(articles) == 1 else counted(len(articles), "headword")
    body = html_body(articles, provenance)
    content = template("ordcorpus.analyses.dictionary", "entry.html").substitute(body=body)
    return whole_page(f"{title} · collocations", content)


def html_body(articles: Sequence[Article], provenance: Mapping[str, Any]) -> str:
    """The entries with their style, which touches nothing else in a notebook."""
    links = "".join(
        f'<a href="#headword-{number}">{as_html(article.headword)}</a> '
        for number, article in enumerate(articles, 1)
    )
    return template("ordcorpus.analyses.dictionary", "entry_body.html").substitute(
        links=f"<nav>{links}</nav>" if len(articles) > 1 else "",
        articles="".join(_article(n, article, provenance) for n, article in enumerate(articles, 1)),
        source=as_html(_source(provenance)),
    )


def _article(number: int, article: Article, provenance: Mapping[str, Any]) -> str:
    # Without this, a browser may draw kanji in their Chinese shapes.
    language = ' lang="ja"' if "IPAdic" in (article.rules or "") else ""
    parts = [
        f'<article id="headword-{number}"{language}><h1>{as_html(article.headword)}</h1>',
        f"<p>{_summary(article)}</p>",
    ]
    notes = (*article.notes, *_remarks(article, provenance))
    parts += [f'<p class="note">{as_html(note)}</p>' for note in notes]
    for label, words, others in _word_lists(article):
        listed = (f"<span>{as_html(word)} <small>{count:,}</small></span>" for word, count in words)
        parts.append(f'<p class="words"><b>{label}</b> {" ".join(listed)} {others}</p>')
    for relation, blocks in _sections(article):
        parts.append(
            f"<table><thead><tr><th><h2>{_HEADINGS[relation]}</h2><th>count"
            f"<th>{_measure(relation, provenance)}<th>example</thead>"
        )
        for name, rows in blocks:
            heading = f'<tr><th colspan="4" scope="rowgroup">{as_html(name)}' if name else ""
            parts.append(f"<tbody>{heading}{''.join(map(_row, rows))}</tbody>")
        parts.append("</table>")
    return "\n".join([*parts, "</article>\n"])


def _row(row: Collocation) -> str:
    return (
        f'\n<tr><td title="Counted as: {as_html(row.collocate)}">{as_html(row.phrase)}'
        f"<td>{row.frequency:,}<td>{_score(row)}"
        f'<td dir="auto">{as_html(row.left)}<mark>{as_html(row.match)}</mark>{as_html(row.right)}'
        f" <cite>{as_html(row.document)}</cite>"
    )
