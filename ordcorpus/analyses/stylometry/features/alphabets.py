"""Texts without the rare letters that would outweigh the rest in a comparison of letter pairs."""

import pyarrow as pa
import pyarrow.compute as pc


def in_own_alphabets(texts: list[str]) -> list[str]:
    """Each without its Latin letters or, where those are the most, without all others.

    A page of French would give a Russian novel to whoever else quotes the most French. ё is read
    as е, since its dots are the editor's choice.

    >>> in_own_alphabets(["и всё же c'est так", "λόγος of the well-born"])
    ['и все же так', 'of the well-born']
    """
    given = pc.replace_substring(pa.array(texts, pa.large_string()), "ё", "е")
    other, latin = (
        pc.replace_substring_regex(given, rf"{letter}(?:['’-]?{letter}|\pM)*", "")
        for letter in (r"\p{Latin}", r"[^\PL\p{Latin}]")
    )
    kept = pc.if_else(pc.greater(pc.utf8_length(latin), pc.utf8_length(other)), latin, other)
    return pc.utf8_trim(pc.replace_substring_regex(kept, "  +", " "), " ").to_pylist()
