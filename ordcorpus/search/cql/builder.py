"""From CQL's parse tree to a `Statement`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, get_args

import lark

from ordcorpus.errors import QueryError, listing, suggestion
from ordcorpus.messages import advise
from ordcorpus.search.cql import ast, patterns, trees
from ordcorpus.search.cql.ast import (
    Condition,
    Pattern,
    Query,
    Relation,
    Statement,
    Structure,
    TokenPattern,
)
from ordcorpus.search.cql.condition_builder import (
    ConditionBuilder,
    Value,
    label_of,
    place_of,
    seconds_in,
)
from ordcorpus.search.cql.patterns import all_of, labels_set, labels_used, mapped, sequence
from ordcorpus.search.plan.constraints import constrained

MOST_STEPS = 20_000
"""Token conditions in a pattern, counting those in a repeated group once for each repetition."""
MOST_RELATIONS = 100

_SIGNS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}
_COUNTS = re.compile(r"\{\s*([0-9]{0,9})\s*(,?)\s*([0-9]{0,9})\s*\}")


@dataclass(frozen=True)
class _Tag:
    """<s> or </s>. In a pattern it is an edge, and on its own, <s> is the whole region."""

    structure: Structure
    side: ast.SpanEdge


Node = Query | _Tag
_Expansion = Callable[[Query], ast.Expanded]


def _steps(part: Node) -> int:
    match part:
        case ast.Sequence(items) | ast.Alternatives(items):
            return sum(map(_steps, items))
        case ast.Repeat(item, least, most) if not isinstance(item, TokenPattern):
            return _steps(item) * max(most or least + 4, 1)
    return 1


class QueryBuilder(ConditionBuilder):
    def __init__(self, text: str, tree: lark.Tree[lark.Token], default_attribute: str) -> None:
        super().__init__(text, tree)
        self._default_attribute, self._relations = default_attribute, 0
        self._tags: dict[ast.SpanEdge, list[Any]] = {
            "start": [
                r.children[1] for r in self._rules if r.data == "tag" and r.children[-2] is None
            ],
            "end": [r.children[2] for r in self._rules if r.data == "closing_tag"],
        }

    def _pattern(self, part: Node) -> Pattern:
        if isinstance(part, ast.Dependencies):
            return trees.as_token(part)
        if not isinstance(part, _Tag):
            return part if isinstance(part, Pattern) else ast.Subquery(part)
        name, closes = part.structure.name, part.side == "end"
        edge = ast.Lookaround(ast.Inside(part.structure, part.side), behind=closes)
        paired = any(
            other == name.pattern and (other.start_pos < name.pattern_place[0]) == closes
            for other in self._tags["start" if closes else "end"]
        )
        return sequence(edge, ast.Paired(part.structure, part.side)) if paired else edge

    def _operand(self, part: Node) -> Query:
        if not isinstance(part, _Tag):
            return part
        if part.side == "end":
            name = part.structure.name
            advice = f"For the last token, write [] </{name.pattern}>."
            raise self._fault("a closing tag holds no token", name.pattern_place, advice)
        return part.structure

    def start(
        self,
        prefix: lark.Token | None,
        _: lark.Token | None,
        query: Node,
        cut: tuple[int, _Expansion | None] | None,
    ) -> Statement:
        strategy: Any = prefix and prefix[2:-1].strip().lower()
        if prefix and strategy not in (known := get_args(ast.Strategy)):
            advice = 'For any letter case, write "(?i)..." or "..."%c.' if strategy == "i" else ""
            cause = f'unknown strategy "{strategy}"'
            raise self._fault(cause, prefix, advice or suggestion(strategy, known))
        operand, (most, expansion) = self._operand(query), cut or (None, None)
        return Statement(operand, strategy, most, expansion(operand) if expansion else None)

    def cut(
        self, _: lark.Token, most: lark.Token, expansion: _Expansion | None
    ) -> tuple[int, _Expansion | None]:
        return self._whole(most, 1), expansion

    def _whole(self, number: lark.Token, least: int | None = None) -> int:
        if "." in number or (least is not None and int(number) < least):
            wanted = "" if least is None else f" of {least} or more"
            raise self._fault(f"not a whole number{wanted}", number)
        return int(number)

    def related(self, left: Node, relation: Relation, right: Node) -> Query:
        return ast.Related(self._operand(left), relation, self._operand(right))

    def related_to_name(self, left: Node, relation: Relation, name: lark.Token) -> Query:
        return self.related(left, relation, _named(name))

    def short(
        self, left: Node, relation: Relation, count: lark.Token, unit: lark.Token | None
    ) -> Query:
        if relation != Relation("within") or unit == "ms":
            advice = 'Write within 10 for tokens, or put the amount in braces: after{500ms} "вот".'
            raise self._fault("a number cannot stand here", count, advice)
        return ast.WithinTokens(self._operand(left), *self._extent(count, unit))

    def _extent(
        self, count: lark.Token, unit: lark.Token | None = None
    ) -> tuple[int, Structure | None]:
        if unit is None or unit in ("word", "words", "token", "tokens"):
            return self._whole(count, 0), None
        return self._whole(count, 1), _named(unit)

    def expansion(self, how: lark.Token, *extent: lark.Token) -> _Expansion:
        sides: tuple[ast.SpanEdge, ...] = (
            ("start",) if "left" in how else ("end",) if "right" in how else ("start", "end")
        )
        is_counted = extent[0].type == "NUMBER"
        count, structure = self._extent(*extent) if is_counted else (1, _named(extent[0]))
        return lambda left: ast.Expanded(left, structure, sides, count)

    def expanded(self, left: Node, expansion: _Expansion) -> Query:
        return expansion(self._operand(left))

    def constrained(self, left: Node, sign: lark.Token, condition: Condition) -> Query:
        query = self._operand(left)
        for part in patterns.conjuncts(condition):
            if (changed := constrained(query, part)) is None:
                labels = listing(sorted(labels_used(part)))
                advice = "They must stand in one pattern, outside any bracketed relation."
                raise self._fault(f"the labels {labels} cannot be compared", sign, advice)
            query = changed
        return query

    def relation(self, *parts: lark.Token) -> Relation:
        [word] = [part for part in parts if part.type == "RELATION"]
        self._relations += 1
        if self._relations > MOST_RELATIONS:
            raise self._fault(f"over {MOST_RELATIONS} relations", word)
        relation = Relation(word.split()[0], negated=parts[0].type == "NOT")
        for part in parts:
            if part.type == "SPEAKER":
                relation = replace(relation, speaker=part.value)
            elif part.type == "BRACES":
                relation = self._refined(relation, part)
        if parts[-1].type != "NOT":
            return relation
        if relation != Relation("within"):
            raise self._fault("a negation cannot stand here", parts[-1], f"Write not {word}.")
        return Relation("coinciding", negated=True)

    def _refined(self, relation: Relation, braces: lark.Token) -> Relation:
        seconds = seconds_in(braces[1:-1], with_unit=True)
        if seconds is not None and seconds >= 0:
            return replace(relation, seconds=seconds)
        if relation.kind in ("before", "after") or not _COUNTS.fullmatch(braces):
            advice = (
                "Write a time with its unit, as in after{500ms}, or a count, as in containing{3}."
            )
            raise self._fault("neither a time nor a count that fits here", braces, advice)
        return replace(relation, count=self._counts(braces))

    def _counts(self, quantifier: lark.Token) -> tuple[int, int | None]:
        match = _COUNTS.fullmatch(_SIGNS.get(quantifier, quantifier))
        low, comma, high = match.groups() if match else ("", "", "")
        if not (low or comma) or (high and (not comma or int(high) < int(low or 0))):
            advice = "Write {2}, {0,3} or {1,}, with the smaller number first."
            raise self._fault("a wrong repetition", quantifier, advice)
        least = int(low or 0)
        return least, (int(high) if high else None) if comma else least

    def tree(self, head: Node, *arrows: ast.Arrow) -> Query:
        tree = trees.with_arrows(self._tree(head, arrows[0].place), arrows)
        labels = [label for node in trees.all_nodes(tree) for label in node.labels]
        if repeated := [label for label in labels if labels.count(label) > 1]:
            cause = f"the label {repeated[0]} stands at two tokens"
            raise self._fault(cause, arrows[0].place, "Give each its own name.")
        return ast.Dependencies((tree,))

    def arrow(self, sign: lark.Token, dependent: Node) -> ast.Arrow:
        tree, negated = self._tree(dependent, place_of(sign)), sign.startswith("!")
        if relation := sign.removeprefix("!").rstrip(">")[1:-1]:
            start = place_of(sign)[0] + negated + 1
            place = start, start + len(relation)
            tree = trees.with_condition(tree, ast.Comparison("deprel", relation, "", place, place))
        return ast.Arrow(tree, place_of(sign), negated, any_depth=sign.endswith(">>"))

    def _tree(self, part: Node, arrow: ast.QuerySpan) -> ast.Tree:
        if (tree := trees.as_tree(part)) is None:
            advice = 'In a phrase, put the arrow in brackets with its head: "not" (_ -obj-> _).'
            raise self._fault("an arrow joins single tokens", arrow, advice)
        return tree

    def any_token(self, _: lark.Token) -> Pattern:
        return TokenPattern()

    def alternatives(self, *items: Node) -> Node:
        if any(isinstance(item, ast.Dependencies) for item in items):
            ways = [
                item.trees if isinstance(item, ast.Dependencies) else (trees.as_tree(item),)
                for item in items
            ]
            if all(tree for way in ways for tree in way):
                return ast.Dependencies(tuple(tree for way in ways for tree in way if tree))
        choice = patterns.alternatives(*map(self._pattern, items)) if items[1:] else items[0]
        if _steps(choice) > MOST_STEPS:
            cause = f"with its repetitions, the query has over {MOST_STEPS:,} tokens"
            raise QueryError(cause, self.text, 0, len(self.text), "Use * or + instead of a count.")
        return choice

    def sequence(self, *items: Node) -> Node:
        return sequence(*map(self._pattern, items)) if items[1:] else items[0]

    def repeat(self, item: Node, quantifier: lark.Token) -> Pattern:
        return patterns.repeated(self._pattern(item), *self._counts(quantifier))

    def mark(self, label: lark.Token, item: Node) -> Node:
        if label_of(label) in (ast.MATCH, ast.MATCH_END, "_"):
            raise self._fault("this label is built in", label, "Choose another name.")
        if isinstance(item, ast.Dependencies):
            labelled = (replace(t, labels=(label_of(label), *t.labels)) for t in item.trees)
            return ast.Dependencies(tuple(labelled))
        pattern = self._pattern(item)
        looks_ahead = isinstance(item, ast.Lookaround) and not item.behind
        if pattern.may_be_empty and not looks_ahead:
            raise self._fault("a label needs a token", label, f'Write {label}[] or {label}"...".')
        return sequence(ast.TokenLabel(label_of(label)), pattern)

    def group(self, _: lark.Token, query: Node) -> Node:
        return query

    def token(self, condition: Condition | None) -> Pattern:
        return TokenPattern(condition or ast.ANYTHING)

    def look(self, condition: Condition | None) -> Pattern:
        return ast.Lookaround(condition or ast.ANYTHING)

    def word(self, value: Value) -> Pattern:
        return TokenPattern(
            self._comparison(self._default_attribute, place_of(value.string), value)
        )

    def window(self, first: lark.Token, last: lark.Token | None = None) -> Any:
        if last is None:
            return _named(first)
        if self._whole(first) > self._whole(last):
            raise self._fault("a wrong window", first, "Put the smaller offset first: -3 3.")
        return int(first), int(last)

    def meet(
        self,
        _: lark.Token,
        word: lark.Token,
        first: Node,
        negation: lark.Token | None,
        second: Node,
        window: tuple[int, int] | Structure | None,
    ) -> Pattern:
        node, other = self._pattern(first), self._pattern(second)
        wanted = patterns.relaxed(other)
        if not (
            isinstance(patterns.relaxed(node), TokenPattern) and isinstance(wanted, TokenPattern)
        ):
            advice = advise("For longer hits, use {near}, or write both orders with a gap between.")
            raise self._fault("meet takes single tokens", word, advice)
        near = ast.Near(wanted.condition, window or (1, 1))
        test = ast.Not(near) if negation else near
        tested = mapped(
            node,
            lambda p: TokenPattern(all_of(p.condition, test)) if isinstance(p, TokenPattern) else p,
        )
        if not (labels_set(other) or any(map(patterns.needs_labels, patterns.leaves(other)))):
            return tested
        if negation:
            raise self._fault("a token that is absent can have no label", negation)
        return sequence(ast.MeetOperand(near, other), tested)

    def union(self, _: lark.Token, __: lark.Token, *items: Node) -> Node:
        return self.alternatives(*items)

    def own_value(self, sign: lark.Token | None, value: Value) -> Condition:
        return self._comparison("", place_of(value.string), value, sign or "=")

    def tag(
        self,
        _: lark.Token,
        name: lark.Token | Value,
        inner_test: Condition | None,
        tests: Condition | None,
        slash: lark.Token | None,
        __: lark.Token,
    ) -> Node:
        if isinstance(name, lark.Token):
            named = _named(name).name
        else:
            named = self._comparison("", place_of(name.string), name)
        structure = Structure(
            named, tuple(patterns.conjuncts(all_of(*filter(None, (inner_test, tests)))))
        )
        return structure if slash else _Tag(structure, "start")

    def closing_tag(self, *parts: lark.Token) -> Node:
        return _Tag(_named(parts[2]), "end")


def _named(name: lark.Token) -> Structure:
    return Structure.named(str(name), place_of(name))
