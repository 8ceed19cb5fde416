"""The kinds of query that are timed, each in every engine's dialect."""

from dataclasses import dataclass, replace

from benchmarks.verticals import Text

BEFORE, AFTER = 2, 4
"""How many tokens around a place the templates use."""


@dataclass(frozen=True)
class Query:
    """A query in our dialect and, where theirs differs, in the peers'. CWB may try several."""

    text: str
    cwb: tuple[str, ...] = ()
    manatee: str = ""
    genre: str | None = None
    varies_in_length: bool = False


class Place:
    """A word of the corpus in its context, so that what is made of it has hits."""

    def __init__(self, text: Text, position: int) -> None:
        self._text, self._position = text, position

    def value(self, attribute: str, offset: int = 0) -> str:
        entry = self._text.stream[self._position + offset]
        return self._text.token_types[attribute][entry].as_py()

    def token(self, attribute: str, offset: int = 0) -> str:
        return f'[{attribute}="{self.value(attribute, offset)}"]'


def _sequence(*tokens: str) -> Query:
    """CQP checks a sequence from its first token on, and `MU` is often far quicker."""
    met = tokens[0]
    for offset, token in enumerate(tokens[1:], 1):
        met = f"(meet {met} {token} {offset} {offset})"
    return Query(" ".join(tokens), cwb=(f"MU{met}", " ".join(tokens)))


def _gap(first: str, least: int, most: int, last: str) -> Query:
    """Manatee gets each length apart, since its `within` drops some spans of mixed lengths."""
    each = (f"({first} {'[] ' * size}{last} within <s/>)" for size in range(least, most + 1))
    text = f"{first} []{{{least},{most}}} {last} within s"
    return Query(text, manatee=" | ".join(each), varies_in_length=True)


def _any_case(pattern: str) -> Query:
    return Query(f'[word="{pattern}"%c]', manatee=f'[word="(?i){pattern}"]')


def _agreeing(first: str, between: str, attribute: str) -> Query:
    return Query(
        f"a:{first} {between} b:[] :: a.{attribute} = b.{attribute}",
        manatee=f"1:{first} {between} 2:[] & 1.{attribute} = 2.{attribute}",
    )


def _containing(token: str) -> Query:
    return Query(f"<s/> containing {token}", cwb=(f"{token} expand to s",))


def _tag_family(place: Place, offset: int) -> str:
    return f'[pos="{place.value("pos", offset)[:2]}.*"]'


def filled_templates(at: Place, other: Place, genre: str) -> dict[str, list[Query]]:
    """Each group's templates, filled in from two places."""
    word, lemma, form = at.token("word"), at.token("lemma"), at.value("word")
    before, tag, after = (at.token("pos", offset) for offset in (-1, 0, 1))
    previous, following = at.token("word", -1), at.token("word", 1)
    either = f"({previous} {word} | {other.token('word')} {other.token('word', 1)})"
    return {
        "words": [Query(word), Query(word), _any_case(form)],
        "lemmas": [Query(lemma), Query(f"[{lemma[1:-1]} & {tag[1:-1]}]")],
        "regexes": [
            Query(f'[word="{form[:3]}.*"]'),
            _any_case(f".*{form[-3:]}"),
            Query(f'[lemma=".*{at.value("lemma")[-4:][:3]}.*"]'),
        ],
        "phrases": [
            _sequence(word, following),
            _sequence(previous, word),
            _sequence(at.token("lemma", -1), lemma, at.token("lemma", 1)),
        ],
        "tag patterns": [
            _sequence(before, _tag_family(at, 0)),
            _sequence(before, lemma),
            _sequence(before, tag, after),
        ],
        "gaps": [
            _gap(word, 1, 3, at.token("word", 3)),
            _gap(at.token("lemma", -2), 0, 5, lemma),
            _gap(word, 0, 10, at.token("pos", 4)),
        ],
        "repetition": [
            Query(f"{word} {after}+ {at.token('pos', 2)}", varies_in_length=True),
            Query(f"{before}{{1,3}} {lemma}", varies_in_length=True),
            Query(f"{at.token('pos', -2)}? {before}{{0,4}} {lemma}", varies_in_length=True),
        ],
        "alternation": [
            Query(f'[word="{form}|{other.value("word")}"]'),
            Query(either),
            Query(f"({lemma} | {other.token('lemma')}) {after}"),
        ],
        "agreement": [
            _agreeing(_tag_family(at, -1), word, "pos"),
            _agreeing(lemma, "[]", "pos"),
            _agreeing("[]", word, "lemma"),
        ],
        "structures": [Query(f"<s> {tag}"), Query(f"{word} [] </s>"), _containing(lemma)],
        "subcorpora": [
            replace(query, genre=genre)
            for query in (Query(lemma), _sequence(word, following), _sequence(before, tag))
        ],
    }
