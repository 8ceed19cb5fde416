"""Reading CQL, and saying what is wrong with it."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import lark

from ordcorpus.errors import QueryError
from ordcorpus.search.cql.ast import Query, Statement
from ordcorpus.search.cql.builder import QueryBuilder
from ordcorpus.search.cql.quoting import quoted, quoting_advice

DEEPEST = 50

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
# A quote that is not closed takes the rest, or else each later one would be tried again.
_OPAQUE = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|\{[^{}]*\}""", re.DOTALL)
_NOT_SUPPORTED = re.compile(r"(TAB|sort|ws|term|swap|ccoll)\b|[~$]|/\w+\[")
_RELATIONS = (
    *("within", "containing", "overlapping", "before", "after"),
    *("aligned with", "starting with", "ending with"),
)
_EXPECTED = {
    "RSQB": "]",
    "RPAR": ")",
    "MORE": ">",
    "EQUAL": "= or !=",
    "STRING": "a value in quotes",
    "NAME": "a name",
    "LSQB": "[",
    "AND": "&",
    "VBAR": "|",
    "RELATION": "a relation such as within, containing or overlapping",
}


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr")


def parse(text: str) -> Query:
    return parse_statement(text).query


def parse_statement(text: str, default_attribute: str = "word") -> Statement:
    _refuse_deep_nesting(text)
    try:
        tree = _parser().parse(text)
        return QueryBuilder(text, tree, default_attribute).statement()
    except lark.UnexpectedInput as error:
        raise _explained(error, text) from None


def _refuse_deep_nesting(text: str) -> None:
    if len(text) < DEEPEST:
        return
    unquoted = _OPAQUE.sub(lambda match: "x" * len(match[0]), text)
    depth = 0
    if len(links := list(re.finditer(r"->|::|\bexpand\b", unquoted))) > DEEPEST:
        raise QueryError(f"nested more than {DEEPEST} deep", text, *links[DEEPEST].span())
    for match in re.finditer(rf"[()]|(?:!\s*|@\s*|\b\w+:\s*){{{DEEPEST}}}", unquoted):
        depth += {"(": 1, ")": -1}.get(match[0], DEEPEST + 1)
        if depth > DEEPEST:
            raise QueryError(f"nested more than {DEEPEST} deep", text, match.start(), match.end())


def _explained(error: lark.UnexpectedInput, text: str) -> QueryError:
    token = getattr(error, "token", None)
    at_end = token is not None and token.type == "$END"
    start = len(text.rstrip()) if at_end else error.pos_in_stream or 0
    allowed = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
    expected = [shown for name, shown in _EXPECTED.items() if name in allowed]
    rest = text[start:]
    culprit = re.match(r"[\w.*+?-]+|.?", rest, re.DOTALL)[0]  # type: ignore[index]
    cause, advice = (
        f'unexpected "{culprit}"',
        f"Expected {' or '.join(expected)}." if expected else "",
    )
    if named := re.match(r"""\s*([A-Z]\w*\s*=)\s*["\[(<]""", text):
        start, culprit = named.start(1), named[1]
        cause, advice = "named queries are not supported", "Type only what follows the = sign."
    elif side := re.search(r"\bwithin\s+(left|right)\s+$", text[:start]):
        start, culprit = side.start(1), side[1]
        cause, advice = f'"within {culprit}" is not supported', f'Leave "{culprit}" out.'
    elif comparison := re.fullmatch(r'\s*([^\W\d][\w.-]*\s*!?=\s*"[^"]*"(?:\s*%[cdl]+)?)\s*', text):
        start, culprit = comparison.start(1), comparison[1]
        cause, advice = "a condition on a token needs brackets", f"Write [{culprit}]."
    elif tier := _tier_with_spaces(text, start):
        start, culprit = tier.start(1), tier[1]
        cause = "a name with spaces or signs needs quotes"
        advice = f"Write <{quoted(culprit)}/>."
    elif at_end:
        cause = "the query ends too early"
    elif culprit in "“”„«»‘’「」":
        cause, advice = "a typographic quote", 'Use straight quotes: "...".'
    elif culprit in "\"'" and not _QUOTED.match(rest):
        cause, advice = "a quote is not closed", f"Add the closing {culprit}."
    elif culprit == "#":
        cause = '"#" is not supported'
        advice = "Leave a comment out. Tokens have no numbers here: find one by its words."
    elif unsupported := _NOT_SUPPORTED.match(rest):
        culprit = unsupported[0]
        cause = f'"{culprit}" is not supported'
        advice = "Word sketches, thesauri, macros and named queries have no counterpart here."
    elif "RELATION" in allowed and (close := get_close_matches(culprit, _RELATIONS, n=1)):
        advice = f'Did you mean "{close[0]}"?'
    elif bare := re.search(r"\[[^\]]*=\s*([^\s\"'\]]+)$", text[: start + 1]):
        start, culprit = bare.start(1), re.split(r"[\s\]]", text[bare.start(1) :])[0]
        cause, advice = "a value needs quotes", f'Write "{culprit}".'
    elif "STRING" in allowed and re.match(r"[\w.]", rest):
        cause = "a value needs quotes"
        advice = quoting_advice(culprit)
    elif culprit == "{":
        cause, advice = "a wrong repetition", "Write {2}, {0,3} or {1,}."
    elif "NAME" in allowed and culprit in "\"'" and "RSQB" in allowed:
        advice = 'Name the attribute first, as in [word="..."].'
    return QueryError(cause, text, start, start + len(culprit), advice)


def _tier_with_spaces(text: str, place: int) -> re.Match[str] | None:
    """The tag around a place, if it has several words and no condition."""
    tag = re.compile(r"""<([^\W\d][^<>="']{0,200}?)\s*/>""").match(text, text.rfind("<", 0, place))
    return tag if tag and tag.start() <= place < tag.end() else None
