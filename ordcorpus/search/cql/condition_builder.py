"""From CQL's parse tree to the conditions in it."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import lark

from ordcorpus.errors import QueryError, suggestion
from ordcorpus.search.cql import ast
from ordcorpus.search.cql.ast import (
    Comparison,
    Condition,
    FunctionCall,
    QuerySpan,
    Reference,
    Statement,
    Term,
)
from ordcorpus.search.cql.patterns import all_of
from ordcorpus.search.match.regexes import escaped

_SECONDS = re.compile(r"(-?[0-9]{1,12}(?:\.[0-9]+)?)\s*(ms|s|)")
_EDGES: dict[str, ast.SpanEdge] = {"lbound": "start", "rbound": "end"}


class Value(NamedTuple):
    string: lark.Token
    flags: str


def place_of(token: lark.Token) -> QuerySpan:
    return token.start_pos or 0, token.end_pos or 0


def seconds_in(text: str, *, with_unit: bool = False) -> float | None:
    match = _SECONDS.fullmatch(text.strip())
    if not match or (with_unit and not match[2]):
        return None
    return float(match[1]) / (1000 if match[2] == "ms" else 1)


def label_of(token: lark.Token) -> str:
    name = token.removesuffix(":")
    return {"@": ast.TARGET, "@0": ast.TARGET, "@1": "keyword"}.get(name, name.lstrip("@"))


class ConditionBuilder:
    """Each rule of the grammar has a method, which is given what its children have become."""

    def __init__(self, text: str, tree: lark.Tree[lark.Token]) -> None:
        self.text = text
        self._rules: list[lark.Tree[lark.Token]] = []
        """Each after those in it, from left to right."""
        waiting = [tree]
        while waiting:
            self._rules.append(rule := waiting.pop())
            waiting += [child for child in rule.children if isinstance(child, lark.Tree)]
        self._rules.reverse()
        marks: list[Any] = [rule.children[0] for rule in self._rules if rule.data == "mark"]
        self._labels = {*map(label_of, marks), ast.MATCH, ast.MATCH_END}

    def statement(self) -> Statement:
        # Lark's own transformers take longer than finding a rare word does.
        built: dict[int, Any] = {}
        for rule in self._rules:
            children = [built.get(id(child), child) for child in rule.children]
            built[id(rule)] = getattr(self, rule.data)(*children)
        return built[id(self._rules[-1])]

    def _fault(self, cause: str, token: lark.Token | QuerySpan, advice: str = "") -> QueryError:
        place = token if isinstance(token, tuple) else place_of(token)
        return QueryError(cause, self.text, *place, advice)

    def either(self, *conditions: Condition) -> Condition:
        return conditions[0] if len(conditions) == 1 else ast.AnyOf(conditions)

    def both(self, *parts: Condition | lark.Token) -> Condition:
        return all_of(*(part for part in parts if not isinstance(part, lark.Token)))

    def implication(self, premise: Condition, consequence: Condition) -> Condition:
        return ast.AnyOf((ast.Not(premise), consequence))

    def negation(self, _: lark.Token, condition: Condition) -> Condition:
        return ast.Not(condition)

    def bracketed(self, _: lark.Token, condition: Condition) -> Condition:
        return condition

    def value(self, string: lark.Token, flags: lark.Token | None) -> Value:
        if flags is not None and not re.fullmatch("%[cdl]+", flags):
            advice = "%c ignores case, %d ignores diacritics and %l takes the text literally."
            raise self._fault(f'unknown flag "{flags}"', flags, advice)
        return Value(string, flags[1:] if flags else "")

    def _comparison(
        self, attribute: str, place: QuerySpan, value: Value, sign: str = "="
    ) -> Comparison:
        string, flags = value.string, value.flags + ("l" if sign.endswith("==") else "")
        quote = string[0]

        def unescaped(match: re.Match[str]) -> str:
            plain = match[0][1] == quote or ("l" in flags and match[0] == "\\\\")
            return match[0][1] if plain else match[0]

        pattern = re.sub(rf"(?s)\\.|{quote}{quote}", unescaped, string[1:-1])
        return Comparison(attribute, pattern, flags, place, place_of(string), sign[0] == "!")

    def structure_test(self, name: lark.Token, sign: lark.Token, value: Value) -> Condition:
        return self._comparison(str(name), place_of(name), value, sign)

    def bound(self, name: lark.Token, bound: lark.Token) -> Condition:
        value = bound.lstrip("<>!=")
        seconds = seconds_in(value)
        plain = value.strip()[1:-1] if seconds is None else f"{seconds:.15g}"
        return ast.Bound(str(name), bound.removesuffix(value), plain, place_of(name))

    def _term(self, part: lark.Token | Term) -> Term:
        if not isinstance(part, lark.Token):
            return part
        if part.type == "NUMBER":
            return float(part)
        label, _, attribute = part.partition(".")
        if label in self._labels or label == "_":
            return Reference(None if label == "_" else label, attribute or None, place_of(part))
        if label.isdigit():
            advice = suggestion(label, sorted(self._labels), "This query has")
            raise self._fault(f'unknown label "{label}"', part, advice)
        return Reference(None, str(part), place_of(part))

    def call(self, name: lark.Token, _: lark.Token, *arguments: lark.Token | Term) -> Term:
        quoted = [a for a in arguments if isinstance(a, lark.Token) and a.type == "STRING"]
        if name == "normalize":
            flags = re.fullmatch(".%?([cd]*).", quoted[0]) if quoted else None
            term = self._term(arguments[0])
            if flags and len(arguments) == 2 and isinstance(term, Reference) and term.attribute:
                return replace(term, flags=flags[1])
            advice = 'Write normalize(word, "cd"): c folds case, and d diacritics.'
            raise self._fault("normalize takes an attribute and flags", name, advice)
        if quoted:
            advice = 'To test a value, use a regular expression, as in [word="un.*"].'
            raise self._fault(f"quoted text in {name}() is not supported", quoted[0], advice)
        return FunctionCall(str(name), tuple(map(self._term, arguments)), place_of(name))

    def bare(self, part: lark.Token | Term) -> Condition:
        """A label that is set, a structure around the token, or a function that is not zero."""
        match term := self._term(part):
            case Reference(label, None):
                return _at(label, ast.ANYTHING)
            case Reference(label, str(name), place):
                return _at(label, ast.Inside(ast.Structure.named(name, place)))
            case FunctionCall(function, [Reference(label, str(name), place)]) if function in _EDGES:
                structure = ast.Structure.named(name, place)
                return _at(label, ast.Inside(structure, _EDGES[function]))
        return ast.Computed(term, "!=", 0.0)

    def computed(
        self, left: lark.Token | Term, sign: lark.Token, right: lark.Token | Term
    ) -> Condition:
        return ast.Computed(self._term(left), sign.replace("==", "="), self._term(right))

    def _attribute(
        self, part: lark.Token | Term, value: Value
    ) -> tuple[str | None, str, QuerySpan, Value]:
        term = self._term(part)
        if isinstance(term, Reference):
            # A label may be named like an attribute, and a position is never compared with text.
            label, name = (term.label, term.attribute) if term.attribute else (None, str(part))
            return label, name, term.place, value._replace(flags=value.flags + term.flags)
        advice = "Write a number without quotes."
        raise self._fault("only an attribute can be compared with text", value.string, advice)

    def comparison(self, left: lark.Token | Term, sign: lark.Token, value: Value) -> Condition:
        label, name, place, value = self._attribute(left, value)
        if sign.type == "EQUAL":
            return _at(label, self._comparison(name, place, value, sign))
        return _at(label, ast.Bound(name, str(sign), value.string[1:-1], place))

    def members(
        self, left: lark.Token | Term, negation: lark.Token | None, how: lark.Token, value: Value
    ) -> Condition:
        """Some or all of the members of a set such as Case=Nom|Number=Sing."""
        label, name, place, value = self._attribute(left, value)
        test = self._comparison(name, place, value, "!=" if negation else "=")
        one = f"(?:{escaped(test.pattern) if 'l' in test.flags else test.pattern})"
        whole = rf"(?:.*\|)?{one}(?:\|.*)?" if how == "contains" else rf"\|?{one}(?:\|{one})*\|?"
        return _at(label, replace(test, pattern=whole, flags=test.flags.replace("l", "")))


def _at(label: str | None, condition: Condition) -> Condition:
    return condition if label is None else ast.At(label, condition)
