"""Which of a changed file's documents is which of the stored ones."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from ordcorpus.ingest.likeness import TextDocument
from ordcorpus.ingest.moves import ALIKE
from ordcorpus.ingest.sketches import DOCUMENT_SKETCH, SketchIndex, overlap

_ALIKE_IN_PLACE = 0.3
"""Less will do for a document that follows the same neighbour as before."""


def predecessors(
    old: Sequence[TextDocument], new: Sequence[TextDocument]
) -> dict[str, TextDocument]:
    """For the names of the new documents, the stored one that each continues.

    The text counts for more than an id, and a place in the file counts for nothing by itself.
    """
    if len(old) == len(new) == 1:
        return {new[0].name: old[0]}
    old, new = sorted(old, key=_serial), sorted(new, key=_serial)
    matched: dict[str, TextDocument] = {}
    free = {document.name: document for document in old}

    def join(key: Callable[[TextDocument], Hashable | None]) -> None:
        waiting: dict[Hashable, deque[TextDocument]] = defaultdict(deque)
        for document in free.values():
            waiting[key(document)].append(document)
        waiting.pop(None, None)
        for document in new if free else ():
            if document.name not in matched and (equals := waiting.get(key(document))):
                matched[document.name] = free.pop(equals.popleft().name)

    join(lambda document: _id(document) and (document.name, document.digest))
    join(lambda document: document.digest)
    join(_id)

    index = SketchIndex({name: document.sketch for name, document in free.items()}, DOCUMENT_SKETCH)
    scored = [
        (-dice, place, name)
        for place, document in enumerate(new if free else ())
        if document.name not in matched
        for dice, name in index.most_like(document.sketch)
        if dice > ALIKE and not (_id(document) and _id(free[name]))
    ]
    for _, place, name in sorted(scored):
        if name in free and new[place].name not in matched:
            matched[new[place].name] = free.pop(name)

    following = {first.name: second for first, second in pairwise(old)}
    expected = old[0] if old else None
    for document in new if free else ():
        is_open = expected and expected.name in free and document.name not in matched
        if expected and is_open and _is_edited_in_place(expected, document):
            matched[document.name] = free.pop(expected.name)
        if document.name in matched:
            expected = following.get(matched[document.name].name)
    return matched


def _is_edited_in_place(old: TextDocument, new: TextDocument) -> bool:
    is_alike = overlap(old.sketch, new.sketch, DOCUMENT_SKETCH).dice >= _ALIKE_IN_PLACE
    return is_alike and not (_id(old) and _id(new))


def _id(document: TextDocument) -> str | None:
    """Its own id, unless it is only numbered by its place."""
    return None if not document.name or _serial(document) else document.name


def _serial(document: TextDocument) -> int:
    _, mark, number = document.name.rpartition("#")
    return int(number) if mark and number.isdecimal() else 0
