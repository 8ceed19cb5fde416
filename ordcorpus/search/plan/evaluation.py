"""From a query's tree to what finds its hits in a segment."""

from collections.abc import Callable, Iterator

from ordcorpus.errors import QueryError
from ordcorpus.index.segment import Segment
from ordcorpus.search.cql.ast import (
    Comparison,
    Condition,
    Dependencies,
    Expanded,
    Heading,
    Pattern,
    Query,
    Related,
    Relation,
    Strategy,
    Structure,
    Subquery,
    TokenPattern,
    WithinTokens,
)
from ordcorpus.search.cql.patterns import all_of, conjuncts, leaves
from ordcorpus.search.cql.trees import present_nodes
from ordcorpus.search.match.strategies import kept_rows
from ordcorpus.search.membership import belonging
from ordcorpus.search.plan.binding import Binder
from ordcorpus.search.plan.pattern_finder import Finder, PatternFinder, PatternSearch, ceilings_of
from ordcorpus.search.plan.tree_finder import TreeFinder
from ordcorpus.search.spans.expanding import expander
from ordcorpus.search.spans.relations import partners, related
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.spans.structures import StructureFinder
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import changes

Keep = Callable[[Stretches], Stretches]

# Finding the partners first takes one more join, which pays if they are so many times fewer.
_WORTH_NARROWING = 3


def pattern_finder(query: Query, binder: Binder) -> PatternFinder | None:
    """The finder for a pattern within structures made of tokens, or None for other queries."""
    limits, ceilings = [], []
    while not isinstance(query, Pattern):
        match query:
            case WithinTokens():
                ceilings.append(ceilings_of(query, binder))
            case Related(_, relation, Structure() as outer) if relation == Relation("within"):
                limits.append(StructureFinder(outer, binder.index, binder.query))
            case _:
                return None
        query = query.left
    if not all(limit.is_made_of_tokens for limit in limits):
        return None
    steps = (leaf for leaf in leaves(query) if isinstance(leaf, Subquery))
    inner = {step: _of_tokens(step.query, binder, "all") for step in steps}
    return PatternFinder(query, limits, ceilings, inner, binder)


def _leftmost(query: Query) -> Pattern | Structure | Expanded | Dependencies:
    return _leftmost(query.left) if isinstance(query, Related | WithinTokens) else query


def _of_tokens(query: Query, binder: Binder, strategy: Strategy) -> Finder:
    if isinstance(first := _leftmost(query), Structure):
        binder.structure(first)
    return finder(query, binder, strategy)


def finder(query: Query, binder: Binder, strategy: Strategy) -> Finder:
    """Check the whole query now. What it finds is not yet limited to a subcorpus."""
    candidates = _candidate_finder(query, binder, strategy)
    if not isinstance(_leftmost(query), Pattern):
        return candidates
    return lambda s: (stretches := candidates(s))[
        kept_rows(strategy, stretches.starts, stretches.ends)
    ]


def _candidate_finder(query: Query, binder: Binder, strategy: Strategy) -> Finder:
    """A finder that also gives those matches of a pattern that the strategy would drop.

    Where a match must lie inside something, the preferred one may not, while another does.
    """
    if pattern := pattern_finder(query, binder):
        return lambda segment: PatternSearch(pattern, Scope(segment, None)).stretches(strategy)
    inside: Strategy = "all" if strategy == "longest" else strategy
    match query:
        case Structure():
            return StructureFinder(query, binder.index, binder.query).stretches
        case Dependencies():
            trees = TreeFinder(query, binder)
            return lambda segment: trees.stretches(Scope(segment, None))
        case Expanded():
            return _expanded(query, binder, strategy)
        case WithinTokens(left):
            unlimited, limit = _candidate_finder(left, binder, inside), ceilings_of(query, binder)
            return lambda s: (stretches := unlimited(s))[
                stretches.ends <= limit(s, stretches.starts)
            ]
        case Related() if held := held_pattern(query, binder):
            return lambda segment: _holding(segment, *held)
        case Related():
            candidates, keep = _relating(query, binder, strategy)
            return lambda segment: keep(candidates(segment))
    raise QueryError("this cannot be searched for", binder.query, 0, len(binder.query))


def held_pattern(query: Query, binder: Binder) -> tuple[StructureFinder, PatternFinder] | None:
    """The two sides of <s/> containing a pattern, or the same with turns."""
    match query:
        case Related(Structure() as outer, relation, right) if relation == Relation("containing"):
            holders = StructureFinder(outer, binder.index, binder.query)
            if (
                holders.is_flat
                and holders.name != "doc"
                and (held := pattern_finder(right, binder))
            ):
                return holders, held
    return None


def _holding(segment: Segment, holders: StructureFinder, pattern: PatternFinder) -> Stretches:
    """What `containing` gives for sentences or turns, in time that follows the pattern's hits."""
    starts, ends = PatternSearch(pattern, Scope(segment, None)).candidates("standard")[0]
    if len(starts):
        if not len(regions := holders.regions(segment)):
            return TokenRanges(segment, starts=regions.starts, ends=regions.ends).as_structures()
        rows = regions.last_started(starts)
        rows = rows.compress((rows >= 0) & (ends <= regions.ends.take(rows)))
        rows = rows.compress(changes(rows))
        starts, ends = regions.starts.take(rows), regions.ends.take(rows)
    return TokenRanges(segment, starts=starts, ends=ends).as_structures()


def _relating(query: Related, binder: Binder, strategy: Strategy) -> tuple[Finder, Keep]:
    """What finds a relation's left side, and what keeps those of them that stand in it."""
    relation, some = query.relation, query.relation.count == (1, None)
    if relation.kind == "within" and not relation.negated:
        left = _candidate_finder(query.left, binder, "all" if strategy == "longest" else strategy)
    else:
        left = finder(query.left, binder, strategy)
    first = _leftmost(query.right)
    contained = relation.kind == "containing" and isinstance(first, Pattern)
    # If any match lies inside something, the shortest from its start does; and so for the longest.
    by_ends = contained and (some or strategy == "standard")
    keep_others: Keep | None = None
    if by_ends:
        right = _candidate_finder(query.right, binder, "standard")
    elif (
        isinstance(query.right, Related)
        and isinstance(first, Structure)
        and not held_pattern(query.right, binder)
    ):
        right, keep_others = _relating(query.right, binder, strategy)
    else:
        holds = relation.kind == "within" and some and strategy == "all"
        plain = holds and isinstance(query.right, Pattern)
        right = finder(query.right, binder, "longest" if plain else strategy)

    def keep(stretches: Stretches) -> Stretches:
        if not len(stretches):
            return stretches
        others = right(stretches.segment)
        if keep_others:
            # A relation in brackets need only be tested where it can matter.
            if len(others) > _WORTH_NARROWING * len(stretches):
                others = others[partners(stretches, others, relation)]
            others = keep_others(others)
        return stretches[related(stretches, others, relation, by_ends=by_ends)]

    return left, keep


def _expanded(query: Expanded, binder: Binder, strategy: Strategy) -> Finder:
    left, expand = _of_tokens(query.left, binder, strategy), expander(query, binder)
    return lambda segment: expand(left(segment))


def selected(stretches: Stretches, subcorpus: Subcorpus, scope: Scope) -> Stretches:
    """What belongs to a subcorpus, in order."""
    return (
        stretches[belonging(stretches, subcorpus, scope)]
        if scope.regions is not None
        else stretches
    ).in_order()


def comparisons(query: Query) -> Iterator[Comparison]:
    """The tests that a query's tokens must pass."""
    return (c for c in _token_conditions(query) if isinstance(c, Comparison) and not c.negated)


def uses_arrows(query: Query) -> bool:
    return any(isinstance(side, Dependencies) for side in _sides(query)) or any(
        isinstance(condition, Heading) for condition in _token_conditions(query)
    )


def _token_conditions(query: Query) -> Iterator[Condition]:
    for side in _sides(query):
        if isinstance(side, Dependencies):
            conditions = [node.condition for tree in side.trees for node in present_nodes(tree)]
        else:
            steps = () if isinstance(side, Structure) else leaves(side)
            conditions = [step.condition for step in steps if isinstance(step, TokenPattern)]
        for part in conjuncts(all_of(*conditions)):
            yield part
            yield from _token_conditions(part.dependencies) if isinstance(part, Heading) else ()


def structures(query: Query) -> Iterator[Structure]:
    """The structures that are the query, or a side of one of its relations."""
    return (side for side in _sides(query) if isinstance(side, Structure))


def _sides(query: Query) -> Iterator[Pattern | Structure | Dependencies]:
    if isinstance(query, Related | WithinTokens | Expanded):
        yield from _sides(query.left)
        yield from _sides(query.right) if isinstance(query, Related) else ()
    else:
        yield query
