"""Reading CQL, and saying what is wrong with it."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import lark

from ordcorpus.errors import QueryError
from ordcorpus.search import syntax
from ordcorpus.search.syntax import Comparison, Condition, Pattern, Query, Within

DEEPEST = 50
MOST_STEPS = 20_000
"""Token conditions in a query, counting those in a repeated group once for each repetition."""

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
_NOT_SUPPORTED = re.compile(r"(containing|meet|union|expand)\b|::|@|<|\w+:|\(\?\w+\)|!within")
_EXPECTED = {
    "RSQB": "]",
    "RPAR": ")",
    "MORETHAN": "/>",
    "OPERATOR": "= or !=",
    "STRING": "a value in quotes",
    "NAME": "a name",
    "LSQB": "[",
    "AMPERSAND": "&",
    "VBAR": "|",
}


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("cql.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr")


def parse(text: str) -> Query:
    _refuse_deep_nesting(text)
    try:
        return _Builder(text).transform(_parser().parse(text))
    except lark.UnexpectedInput as error:
        raise _explained(error, text) from None
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None


def _refuse_deep_nesting(text: str) -> None:
    unquoted = _QUOTED.sub(lambda match: "x" * len(match[0]), text)
    depth = 0
    for match in re.finditer(rf"[()]|(?:!\s*){{{DEEPEST}}}", unquoted):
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
    found = re.match(r"[\w.*+?-]+|.?", rest, re.DOTALL)[0]  # type: ignore[index]
    cause, mend = f'unexpected "{found}"', f"Expected {' or '.join(expected)}." if expected else ""
    if at_end:
        cause = "the query ends too early"
    elif found in "“”„«»‘’「」":
        cause, mend = "a typographic quote", 'Use straight quotes: "...".'
    elif found in "\"'" and not _QUOTED.match(rest):
        cause, mend = "a quote is not closed", f"Add the closing {found}."
    elif unsupported := _NOT_SUPPORTED.match(rest):
        found = unsupported[0]
        cause = f'"{found}" is not supported'
        mend = "A query may hold tokens, repetition, alternatives and within."
    elif "STRING" in allowed and re.match(r"[\w.]", rest):
        cause = "a value needs quotes"
        mend = f"Write \"{found}\". If your shell removes double quotes, write '{found}'."
    elif found == "{":
        cause, mend = "a wrong repetition", "Write {2}, {0,3} or {1,}."
    elif "OPERATOR" in allowed and (name := re.search(r"\[\s*(\w+)\s*$", text[:start])):
        mend = f'Compare an attribute with a value, as in [word="{name[1]}"].'
    elif "NAME" in allowed and found in "\"'" and "RSQB" in allowed:
        mend = 'Name the attribute first, as in [word="..."].'
    return QueryError(cause, text, start, start + len(found), mend)


def _place(token: lark.Token) -> tuple[int, int]:
    return token.start_pos or 0, token.end_pos or 0


def _steps(pattern: Pattern) -> int:
    match pattern:
        case syntax.Sequence(items) | syntax.Alternatives(items):
            return sum(map(_steps, items))
        case syntax.Repeat(item, least, most) if not isinstance(item, syntax.Token):
            return _steps(item) * max(most or least + 4, 1)
    return 1


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Query]):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.text = text

    def start(self, pattern: Pattern, *limits: Within | int) -> Query:
        if _steps(pattern) > MOST_STEPS:
            cause = f"with its repetitions, the query has over {MOST_STEPS:,} tokens"
            raise QueryError(cause, self.text, 0, len(self.text), "Use * or + instead of a count.")
        structures = tuple(limit for limit in limits if isinstance(limit, Within))
        longest = min((limit for limit in limits if isinstance(limit, int)), default=None)
        return Query(self.text, pattern, structures, longest)

    def alternatives(self, *items: Pattern) -> Pattern:
        conditions = [i.condition for i in items if isinstance(i, syntax.Token) and i.condition]
        if len(conditions) == len(items) > 1:
            return syntax.Token(syntax.AnyOf(tuple(conditions)))
        return syntax.alternatives(*items)

    def sequence(self, *items: Pattern) -> Pattern:
        return syntax.sequence(*items)

    def repeat(self, item: Pattern, quantifier: lark.Token) -> Pattern:
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(
            quantifier, re.sub(r"[\s{}]", "", quantifier)
        )
        low, comma, high = bounds.partition(",")
        if not bounds or len(low) > 9 or len(high) > 9 or (high and int(high) < int(low or 0)):
            mend = "Write {2}, {0,3} or {1,}, with the smaller number first."
            raise QueryError("a wrong repetition", self.text, *_place(quantifier), mend)
        least = int(low or 0)
        return syntax.Repeat(item, least, (int(high) if high else None) if comma else least)

    def any_token(self) -> Pattern:
        return syntax.Token()

    def token(self, condition: Condition) -> Pattern:
        return syntax.Token(condition)

    def word(self, value: Any) -> Pattern:
        return syntax.Token(self._comparison("word", _place(value[0]), *value))

    def either(self, *conditions: Condition) -> Condition:
        return conditions[0] if len(conditions) == 1 else syntax.AnyOf(conditions)

    def both(self, *conditions: Condition) -> Condition:
        return conditions[0] if len(conditions) == 1 else syntax.AllOf(conditions)

    def negation(self, condition: Condition) -> Condition:
        return syntax.Not(condition)

    def comparison(self, test: tuple[Comparison, bool]) -> Condition:
        return test[0] if test[1] else syntax.Not(test[0])

    def test(self, name: lark.Token, operator: lark.Token, value: Any) -> tuple[Comparison, bool]:
        string, flags = value
        flags += "l" if operator.endswith("==") else ""
        return self._comparison(str(name), _place(name), string, flags), operator[0] != "!"

    def value(self, string: lark.Token, flags: lark.Token | None = None) -> tuple[lark.Token, str]:
        if flags is not None and not re.fullmatch("%[cdl]+", flags):
            mend = "%c ignores case, %d ignores diacritics and %l takes the text literally."
            raise QueryError(f'unknown flag "{flags}"', self.text, *_place(flags), mend)
        return string, flags[1:] if flags else ""

    def within(self, name: lark.Token, *tests: tuple[Comparison, bool]) -> Within:
        return Within(str(name), _place(name), tests)

    def within_tokens(self, count: lark.Token) -> int:
        return int(count)

    def _comparison(
        self, attribute: str, place: tuple[int, int], string: lark.Token, flags: str
    ) -> Comparison:
        quote = string[0]

        def unescaped(match: re.Match[str]) -> str:
            plain = match[0][1] == quote or ("l" in flags and match[0] == "\\\\")
            return match[0][1] if plain else match[0]

        pattern = re.sub(rf"(?s)\\.|{quote}{quote}", unescaped, string[1:-1])
        return Comparison(attribute, pattern, flags, place, _place(string))
