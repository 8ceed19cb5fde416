"""Burrows's Delta in faststylometry, run by the Python that has it: FOLDER WORDS.

The folder has `known` and `disputed`. It prints each disputed text's nearest author.
"""

import sys

import faststylometry as peer  # type: ignore[import-not-found]

if __name__ == "__main__":
    corpora = [peer.load_corpus_from_folder(f"{sys.argv[1]}/{n}") for n in ("known", "disputed")]
    for corpus in corpora:
        corpus.tokenise(peer.tokenise_remove_pronouns_en)
    # Its own pattern would keep only words of Latin letters.
    deltas = peer.calculate_burrows_delta(*corpora, int(sys.argv[2]), tok_match_pattern=None)
    for text, author in deltas.idxmin().items():
        print(f"{text.split(' - ')[0]},{author}")
