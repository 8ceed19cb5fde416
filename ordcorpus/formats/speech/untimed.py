"""Annotations without times of their own, and the order in which they were said."""

import re

from ordcorpus.model.document import Annotation

_NUMBER = re.compile(r"[0-9]{1,18}$")


def is_untimed(annotation: Annotation) -> bool:
    """Whether it lacks a time, and so does everything that it is a part of."""
    while annotation.parent and annotation.timing == "unaligned":
        annotation = annotation.parent
    return annotation.timing == "unaligned"


def place_in_file(annotation: Annotation) -> int:
    """What orders untimed speech on different tiers: the number that ends the topmost id.

    A reader therefore numbers a file's utterances in one sequence, whoever says them.

    >>> place_in_file(Annotation("so", None, None, id="u17"))
    17
    """
    while annotation.parent:
        annotation = annotation.parent
    number = _NUMBER.search(annotation.id or "")
    return int(number[0]) if number else 0
