"""The tokens that a record brings with it, in the form that a tokeniser gives."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import regex

from ordcorpus.formats.text.records import Token, Turn
from ordcorpus.language.tokeniser import Tokens
from ordcorpus.language.words import TOKEN_PATTERN, with_spelling_attributes
from ordcorpus.model.batch import distinct_types
from ordcorpus.util.arrays import edges_of, strings

_TOKEN_AND_SPACE = regex.compile(rf"({TOKEN_PATTERN})(\s*)")


def given_tokens(turns: Sequence[Turn]) -> Tokens:
    """An attribute that only some tokens have is empty in the others, so no tagger adds its own."""
    by_turn = [list(_divided(turn.tokens)) for turn in turns]
    tokens = [token for of_turn in by_turn for token in of_turn]
    given = [token.attributes or {} for token in tokens]
    columns = {"word": [token.word for token in tokens], "space": [token.space for token in tokens]}
    for name in sorted(set().union(*given)):
        columns[name] = [attributes.get(name, "") for attributes in given]
    if "lemma" in columns:
        lemmas = zip(columns["lemma"], columns["word"], strict=True)
        columns["lemma"] = [lemma or word for lemma, word in lemmas]
    token_types, stream = distinct_types(pa.table({n: strings(v) for n, v in columns.items()}))
    edges = edges_of(list(map(len, by_turn)))
    return Tokens(with_spelling_attributes(token_types), stream, edges)


def _divided(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.attributes is not None:
            yield token
        else:
            for word, space in _TOKEN_AND_SPACE.findall(token.word + token.space):
                yield Token(word, space, None)
