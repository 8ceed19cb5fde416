"""Which of a changed file's documents is which of the stored ones."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from ordcorpus.ingest.identity.minhash import DOCUMENT_SKETCH, SketchIndex, TextDocument, overlap
from ordcorpus.ingest.identity.moves import ALIKE

_ALIKE_IN_PLACE = 0.3
"""Less will do for a document that follows the same neighbour as before."""


def predecessors(
    old: Sequence[TextDocument], new: Sequence[TextDocument]
) -> dict[str, TextDocument]:
    """For the names of the new documents, the stored one that each continues.

    The text counts for more than an id, and a place in the file counts for nothing by itself.
    """
    if len(old) == len(new) == 1 and (old[0].id == new[0].id or None in (old[0].id, new[0].id)):
        return {new[0].name: old[0]}
    old, new = sorted(old, key=attrgetter("serial")), sorted(new, key=attrgetter("serial"))
    matched: dict[str, TextDocument] = {}
    free = {document.name: document for document in old}

    repeated = {digest for digest, count in Counter(d.digest for d in old).items() if count > 1}

    def join(key: Callable[[TextDocument, int | None], Hashable | None]) -> None:
        """`key` also gets the digest of the document before."""
        waiting: dict[Hashable, deque[TextDocument]] = defaultdict(deque)
        for document, previous in _with_previous(old) if free else ():
            if document.name in free:
                waiting[key(document, previous)].append(document)
        waiting.pop(None, None)
        for document, previous in _with_previous(new) if waiting else ():
            if document.name not in matched and (equals := waiting.get(key(document, previous))):
                matched[document.name] = free.pop(equals.popleft().name)

    join(lambda document, _: document.id and (document.id, document.digest))
    join(lambda d, previous: (d.digest, d.field_digest, previous) if d.digest in repeated else None)
    join(lambda document, _: (document.digest, document.field_digest))
    join(lambda document, _: document.digest)
    join(lambda document, _: document.id)

    index = SketchIndex({name: document.sketch for name, document in free.items()}, DOCUMENT_SKETCH)
    scored = [
        (-dice, place, name)
        for place, document in enumerate(new if free else ())
        if document.name not in matched
        for dice, name in index.most_like(document.sketch)
        if dice > ALIKE and not (document.id and free[name].id)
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


def _with_previous(documents: Sequence[TextDocument]) -> Iterator[tuple[TextDocument, int | None]]:
    """Equal short texts differ in what they follow."""
    return zip(documents, [None, *(document.digest for document in documents)], strict=False)


def _is_edited_in_place(old: TextDocument, new: TextDocument) -> bool:
    is_alike = overlap(old.sketch, new.sketch, DOCUMENT_SKETCH).dice >= _ALIKE_IN_PLACE
    return is_alike and not (old.id and new.id)
