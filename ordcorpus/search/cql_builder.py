"""From CQL's parse tree to a `Query`."""

import re
from dataclasses import replace
from typing import Any

import lark

from ordcorpus.errors import QueryError
from ordcorpus.search import syntax
from ordcorpus.search.syntax import Bound, Comparison, Condition, Pattern, Query, Relation

MOST_STEPS = 20_000
"""Token conditions in a pattern, counting those in a repeated group once for each repetition."""
MOST_RELATIONS = 100

_SIGNS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}
_COUNTS = re.compile(r"\{\s*([0-9]{0,9})\s*(,?)\s*([0-9]{0,9})\s*\}")
_NUMBER = re.compile(r"(-?[0-9]{1,12}(?:\.[0-9]+)?)\s*(ms|s|)")

Value = tuple[lark.Token, str]


def _place(token: lark.Token) -> tuple[int, int]:
    return token.start_pos or 0, token.end_pos or 0


def _steps(query: Query) -> int:
    match query:
        case syntax.Sequence(items) | syntax.Alternatives(items):
            return sum(map(_steps, items))
        case syntax.Repeat(item, least, most) if not isinstance(item, syntax.Token):
            return _steps(item) * max(most or least + 4, 1)
    return 1


def _number(match: re.Match[str]) -> float:
    return float(match[1]) / (1000 if match[2] == "ms" else 1)


@lark.v_args(inline=True)
class Builder(lark.visitors.Transformer_NonRecursive[lark.Token, Query]):
    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self.text = text
        self._relations = 0
        self._openers: dict[int, lark.Token] = {}

    def _fault(self, cause: str, token: lark.Token, mend: str = "") -> QueryError:
        return QueryError(cause, self.text, *_place(token), mend)

    def _patterns(self, items: tuple[Query, ...]) -> list[Pattern]:
        """Only tokens can stand in a row, be repeated or be alternatives."""
        patterns = [item for item in items if isinstance(item, Pattern)]
        for item in items:
            if not isinstance(item, Pattern):
                cause = "a structure or a relation cannot be part of a pattern"
                mend = 'Join them with a relation: "ну" starting with <s/>.'
                raise self._fault(cause, self._openers[id(item)], mend)
        return patterns

    def start(self, query: Query) -> Query:
        return query

    def related(self, left: Query, relation: Relation, right: Query) -> Query:
        return syntax.Related(left, relation, right)

    def related_to_name(self, left: Query, relation: Relation, name: lark.Token) -> Query:
        return self.related(left, relation, self.structure(name, name))

    def short(self, left: Query, relation: Relation, count: lark.Token) -> Query:
        if relation != Relation("within"):
            mend = 'Write within 10 for tokens, or put the amount in braces: after{500ms} "вот".'
            raise self._fault("a number cannot stand here", count, mend)
        return syntax.Short(left, int(count))

    def relation(self, *parts: lark.Token) -> Relation:
        [word] = [part for part in parts if part.type == "RELATION"]
        self._relations += 1
        if self._relations > MOST_RELATIONS:
            raise self._fault(f"over {MOST_RELATIONS} relations", word)
        relation = Relation(word.split()[0], negated=parts[0].type == "NOT")
        for part in parts:
            if part.type == "SPEAKER":
                relation = replace(relation, speaker="same" if part == "same" else "other")
            elif part.type == "BRACES":
                relation = self._refined(relation, part)
        return relation

    def _refined(self, relation: Relation, braces: lark.Token) -> Relation:
        time = _NUMBER.fullmatch(braces[1:-1].strip())
        if time and time[2] and _number(time) >= 0:
            return replace(relation, seconds=_number(time))
        if relation.kind in ("before", "after") or not _COUNTS.fullmatch(braces):
            mend = (
                "Write a time with its unit, as in after{500ms}, or a count, as in containing{3}."
            )
            raise self._fault("neither a time nor a count that fits here", braces, mend)
        return replace(relation, count=self._counts(braces))

    def _counts(self, quantifier: lark.Token) -> tuple[int, int | None]:
        match = _COUNTS.fullmatch(_SIGNS.get(quantifier, quantifier))
        low, comma, high = match.groups() if match else ("", "", "")
        if not (low or comma) or (high and (not comma or int(high) < int(low or 0))):
            mend = "Write {2}, {0,3} or {1,}, with the smaller number first."
            raise self._fault("a wrong repetition", quantifier, mend)
        least = int(low or 0)
        return least, (int(high) if high else None) if comma else least

    def alternatives(self, *items: Query) -> Query:
        found = items[0]
        if len(items) > 1:
            patterns = self._patterns(items)
            conditions = [
                p.condition for p in patterns if isinstance(p, syntax.Token) and p.condition
            ]
            single = len(conditions) == len(patterns)
            found = (
                syntax.Token(syntax.AnyOf(tuple(conditions)))
                if single
                else syntax.Alternatives(tuple(patterns))
            )
        if _steps(found) > MOST_STEPS:
            cause = f"with its repetitions, the query has over {MOST_STEPS:,} tokens"
            raise QueryError(cause, self.text, 0, len(self.text), "Use * or + instead of a count.")
        return found

    def sequence(self, *items: Query) -> Query:
        return items[0] if len(items) == 1 else syntax.sequence(*self._patterns(items))

    def repeat(self, item: Query, quantifier: lark.Token) -> Pattern:
        return syntax.Repeat(self._patterns((item,))[0], *self._counts(quantifier))

    def group(self, opener: lark.Token, query: Query) -> Query:
        self._openers[id(query)] = opener
        return query

    def structure(self, opener: lark.Token, name: lark.Token | Value, *rest: Any) -> Query:
        if isinstance(name, lark.Token):
            named = Comparison("name", str(name), "l", _place(name), _place(name))
        else:
            named = self._comparison("", _place(name[0]), *name)
        tests = tuple(test for test in rest if not isinstance(test, lark.Token))
        return self.group(opener, syntax.Structure(named, tests))

    def bound(self, name: lark.Token, bound: lark.Token) -> Bound:
        [number] = _NUMBER.finditer(bound)
        return Bound(str(name), bound[: number.start()].strip(), _number(number), _place(name))

    def any_token(self) -> Pattern:
        return syntax.Token()

    def token(self, condition: Condition) -> Pattern:
        return syntax.Token(condition)

    def word(self, value: Value) -> Pattern:
        return syntax.Token(self._comparison("word", _place(value[0]), *value))

    def either(self, *conditions: Condition) -> Condition:
        return conditions[0] if len(conditions) == 1 else syntax.AnyOf(conditions)

    def both(self, *conditions: Condition) -> Condition:
        return conditions[0] if len(conditions) == 1 else syntax.AllOf(conditions)

    def negation(self, _: lark.Token, condition: Condition) -> Condition:
        return syntax.Not(condition)

    def bracketed(self, _: lark.Token, condition: Condition) -> Condition:
        return condition

    def test(self, name: lark.Token, operator: lark.Token, value: Value) -> Comparison:
        string, flags = value
        flags += "l" if operator.endswith("==") else ""
        comparison = self._comparison(str(name), _place(name), string, flags)
        return replace(comparison, negated=operator[0] == "!")

    def value(self, string: lark.Token, flags: lark.Token | None = None) -> Value:
        if flags is not None and not re.fullmatch("%[cdl]+", flags):
            mend = "%c ignores case, %d ignores diacritics and %l takes the text literally."
            raise self._fault(f'unknown flag "{flags}"', flags, mend)
        return string, flags[1:] if flags else ""

    def _comparison(
        self, attribute: str, place: tuple[int, int], string: lark.Token, flags: str
    ) -> Comparison:
        quote = string[0]

        def unescaped(match: re.Match[str]) -> str:
            plain = match[0][1] == quote or ("l" in flags and match[0] == "\\\\")
            return match[0][1] if plain else match[0]

        pattern = re.sub(rf"(?s)\\.|{quote}{quote}", unescaped, string[1:-1])
        return Comparison(attribute, pattern, flags, place, _place(string))
