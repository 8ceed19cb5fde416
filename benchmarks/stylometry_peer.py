"""Burrows's Delta in faststylometry, run by the Python that has it: FOLDER WORDS [each].

The folder has `known` and `disputed`. It prints each disputed text's nearest author. With `each`,
it also leaves out in turn every known text whose author has another, as `classify` does.
"""

import sys
from typing import Any

import faststylometry as peer  # type: ignore[import-not-found]


def attribute(known: Any, disputed: Any) -> None:
    # Its own pattern would keep only words of Latin letters.
    deltas = peer.calculate_burrows_delta(known, disputed, int(sys.argv[2]), tok_match_pattern=None)
    for text, author in deltas.idxmin().items():
        print(f"{text.split(' - ')[0]},{author}")


def part(corpus: Any, numbers: list[int]) -> Any:
    lists = (corpus.authors, corpus.books, corpus.tokens)
    return peer.Corpus(*([column[number] for number in numbers] for column in lists))


if __name__ == "__main__":
    corpora = [peer.load_corpus_from_folder(f"{sys.argv[1]}/{n}") for n in ("known", "disputed")]
    for corpus in corpora:
        corpus.tokenise(peer.tokenise_remove_pronouns_en)
    attribute(*corpora)
    known = corpora[0]
    for number, author in enumerate(known.authors if "each" in sys.argv[3:] else ()):
        if known.authors.count(author) > 1:
            others = [other for other in range(len(known.authors)) if other != number]
            attribute(part(known, others), part(known, [number]))
