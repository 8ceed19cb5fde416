"""Which annotation became which, among those that follow each other under one parent."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel, Levenshtein

from ordcorpus.merging.outline import OutlineAnnotation

_Key = Callable[[OutlineAnnotation], Hashable]
_Pairs = Iterator[tuple[OutlineAnnotation, OutlineAnnotation]]
_LARGEST_TABLE = 25_000_000
_MOST_COMPARISONS = 400


def match_chain(old: list[OutlineAnnotation], new: list[OutlineAnnotation]) -> _Pairs:
    """Pairs that keep their order."""
    if len(old) == len(new) and all(a.label == b.label for a, b in zip(old, new, strict=True)):
        return zip(old, new, strict=True)
    keys: list[_Key] = [
        lambda item: (item.label, item.span) if item.span else item,
        lambda item: item.span or item,
        lambda item: item.label,
    ]
    labels = {item.id: item.label for item in old}
    # Ids tell repeated words apart, unless one of them has gone to another word.
    if all(labels.get(item.id, item.label) == item.label for item in new):
        keys.insert(2, lambda item: item.id)
    return _aligned(old, new, keys)


def _aligned(
    old: list[OutlineAnnotation], new: list[OutlineAnnotation], keys: Sequence[_Key]
) -> _Pairs:
    if not (old and new):
        return
    if not keys:
        yield from _reworded(old, new)
        return
    numbers: dict[Hashable, int] = {}
    first, second = (
        [numbers.setdefault(keys[0](item), len(numbers)) for item in items] for items in (old, new)
    )
    if len(old) * len(new) > _LARGEST_TABLE:
        blocks = Levenshtein.opcodes(first, second, score_hint=1).as_matching_blocks()
    else:
        blocks = Indel.opcodes(first, second).as_matching_blocks()
    if len(keys) == 1 and len(old) == len(new):
        # "a b" to "b c" may be two new labels. That reading clashes sooner, so it wins a tie.
        relabelled = sum(a != b for a, b in zip(first, second, strict=True))
        if relabelled <= 2 * (len(old) - sum(block.size for block in blocks)):
            blocks = blocks[-1:]
    old_end = new_end = 0
    for block in blocks:
        yield from _aligned(old[old_end : block.a], new[new_end : block.b], keys[1:])
        old_end, new_end = block.a + block.size, block.b + block.size
        yield from zip(old[block.a : old_end], new[block.b : new_end], strict=True)


def _reworded(old: list[OutlineAnnotation], new: list[OutlineAnnotation]) -> _Pairs:
    if len(old) == len(new):
        yield from ((a, b) for a, b in zip(old, new, strict=True) if not _lie_apart(a, b))
    elif 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        unlikeness, m, n = min(
            (Indel.normalized_distance(a.label, b.label), m, n)
            for m, a in enumerate(old)
            for n, b in enumerate(new)
        )
        if unlikeness <= 0.5 and not _lie_apart(old[m], new[n]):
            yield old[m], new[n]
            for before, after in ((old[:m], new[:n]), (old[m + 1 :], new[n + 1 :])):
                yield from _reworded(before, after)


def _lie_apart(a: OutlineAnnotation, b: OutlineAnnotation) -> bool:
    if a.label == b.label or not (a.span and b.span):
        return False
    return a.span[1] <= b.span[0] or b.span[1] <= a.span[0]
