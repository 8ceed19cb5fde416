"""Putting a global constraint, such as :: a.pos = b.pos, into the pattern that it speaks of."""

from dataclasses import replace

from ordcorpus.search import syntax
from ordcorpus.search.patterns import labels_set, labels_used, sequence
from ordcorpus.search.syntax import MATCH, MATCH_END, Condition, Look, Pattern, Query, Term


def labels_of(query: Query) -> list[str]:
    """The labels that a query's hits carry."""
    if isinstance(query, syntax.Related | syntax.Short | syntax.Expanded):
        return labels_of(query.left)
    return [] if isinstance(query, syntax.Structure) else labels_set(query)


def constrained(query: Query, condition: Condition) -> Query | None:
    """None if no one pattern in the query has all the condition's labels."""
    if isinstance(query, syntax.Related | syntax.Short | syntax.Expanded):
        if (left := constrained(query.left, condition)) is not None:
            return replace(query, left=left)
        if isinstance(query, syntax.Related) and (right := constrained(query.right, condition)):
            return replace(query, right=right)
        return None
    condition = _relabelled(condition, None, MATCH)
    used = labels_used(condition)
    if used - {MATCH, MATCH_END, *labels_of(query)}:
        return None
    pattern: Pattern = query if isinstance(query, Pattern) else syntax.Inner(query)
    # A condition on the first token alone needs no labels, which are slower.
    if used <= {MATCH}:
        return sequence(Look(_relabelled(condition, MATCH, None)), pattern)
    return sequence(pattern, Look(_relabelled(condition, MATCH_END, None), behind=True))


def _relabelled(condition: Condition, old: str | None, new: str | None) -> Condition:
    """What spoke of one label speaks of another. None stands for the token at hand."""

    def term(part: Term) -> Term:
        if isinstance(part, syntax.Call):
            return replace(part, arguments=tuple(map(term, part.arguments)))
        if isinstance(part, syntax.Reference) and part.label == old:
            return replace(part, label=new)
        return part

    match condition:
        case syntax.Not(inner):
            return syntax.Not(_relabelled(inner, old, new))
        case syntax.AllOf(parts) | syntax.AnyOf(parts):
            return type(condition)(tuple(_relabelled(part, old, new) for part in parts))
        case syntax.Computed(left, sign, right):
            return syntax.Computed(term(left), sign, term(right))
    label, test = (
        (condition.label, condition.condition)
        if isinstance(condition, syntax.At)
        else (None, condition)
    )
    return condition if label != old else test if new is None else syntax.At(new, test)
