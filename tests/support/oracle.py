"""Random corpora and queries, and their counts by brute force, straight from the definitions."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

WORDS = {
    "latin": ["a", "A", "be", "Been", "cat", "cats", "ing", "sing"],
    "cyrillic": ["ну", "Ну", "вот", "ВОТ", "всё", "все", "мой", "дома"],
    "japanese": ["猫", "が", "を", "見る", "見", "た", "パン", "ない"],
}
QUANTIFIERS = [
    *[("?", 0, 1), ("*", 0, 99), ("+", 1, 99), ("{2}", 2, 2), ("{0,3}", 0, 3)],
    *[("{1,2}", 1, 2), ("{2,}", 2, 99), ("{3,11}", 3, 11), ("{0}", 0, 0)],
]
COLUMNS = "word,lemma,pos,kind"


class Token(NamedTuple):
    word: str
    lemma: str
    pos: str
    kind: str
    document: str
    genre: str
    speaker: str
    turn: int
    sentence: int
    position: int

    @property
    def lc(self):
        return self.word.casefold()

    @property
    def counts(self):
        return self.kind in ("word", "filler")


def random_document(random, name, script):
    genre, tokens, sentence = random.choice(["talk", "tale"]), [], 0
    words = WORDS[script]
    for turn in range(random.randint(0, 4)):
        speaker = random.choice("ABC")
        for _ in range(random.randint(1, 3)):
            sentence += 1
            for _ in range(random.choice([1, 2, 4, 7, 12, 30])):
                word = random.choices(words, range(len(words), 0, -1))[0]
                word, kind = random.choices(
                    [(word, "word"), (",", "punctuation"), ("*П", "pause"), ("(э)", "filler")],
                    [20, 2, 2, 1],
                )[0]
                lemma, pos = word.casefold()[:2], random.choices("NVX", [8, 2, 1])[0]
                place = (name, genre, speaker, turn, sentence, len(tokens))
                tokens.append(Token(word, lemma, pos, kind, *place))
    return tokens


def as_vertical(tokens):
    lines = [f'<doc genre="{tokens[0].genre if tokens else "tale"}">']
    for (_, speaker), turn in groupby(tokens, lambda token: (token.turn, token.speaker)):
        lines.append(f'<u who="{speaker}">')
        for _, sentence in groupby(turn, lambda token: token.sentence):
            lines += ["<s>", *("\t".join(token[:4]) for token in sentence), "</s>"]
        lines.append("</u>")
    return "\n".join([*lines, "</doc>", ""])


def stretches(tokens, boundary):
    """Runs of tokens that share a turn or a sentence."""
    return [list(run) for _, run in groupby(tokens, lambda t: (t.document, getattr(t, boundary)))]


def random_condition(random, script, depth=0):
    """A CQL condition, and the same as a function of a token."""
    choice = random.random()
    if depth < 2 and choice < 0.2:
        (a, first), (b, second) = (random_condition(random, script, depth + 1) for _ in "ab")
        if random.random() < 0.5:
            return f"({a} | {b})", lambda token: first(token) or second(token)
        return f"{a} & {b}", lambda token: first(token) and second(token)
    if depth < 2 and choice < 0.3:
        text, inner = random_condition(random, script, depth + 1)
        return f"!({text})", lambda token: not inner(token)
    word = random.choice(WORDS[script])
    attribute, pattern = random.choice(
        [
            ("word", word),
            ("word", word),
            ("lc", word.casefold()),
            ("lemma", word.casefold()[:2]),
            ("word", f"{word[0]}.*"),
            ("word", f".*{word[-1]}"),
            ("word", r"\w{2,3}"),
            ("word", f"{word}|,"),
            ("pos", "N"),
            ("pos", "[NV]"),
            ("pos", "X"),
        ]
    )
    ignore_case, equal = random.random() < 0.3, random.random() < 0.85
    compiled = re.compile(pattern, re.IGNORECASE if ignore_case else 0)
    text = f'{attribute}{"=" if equal else "!="}"{pattern}"{"%c" if ignore_case else ""}'
    return text, lambda token: bool(compiled.fullmatch(getattr(token, attribute))) == equal


def random_pattern(random, script, depth=0):
    """A CQL pattern, and a function from tokens and a set of starts to the set of its ends."""
    choice = random.random() if depth < 3 else 1
    if choice < (0.7 if depth == 0 else 0.15):
        parts = [random_pattern(random, script, depth + 1) for _ in range(random.randint(2, 3))]

        def one_after_another(run, places):
            for _, part in parts:
                places = part(run, places)
            return places

        return f"({' '.join(text for text, _ in parts)})", one_after_another
    if choice < (0.8 if depth == 0 else 0.3):
        (a, first), (b, second) = (random_pattern(random, script, depth + 1) for _ in "ab")
        return f"({a} | {b})", lambda run, places: first(run, places) | second(run, places)
    if choice < (0.9 if depth == 0 else 0.55):
        text, inner = random_pattern(random, script, depth + random.randint(1, 3))
        sign, least, most = random.choice(QUANTIFIERS)

        def repeated(run, places):
            ends = set()
            for times in range(most + 1):
                if times >= least:
                    if places <= ends:
                        break
                    ends |= places
                places = inner(run, places)
            return ends

        return f"({text}{sign})", repeated
    text, test = ("", bool) if random.random() < 0.2 else random_condition(random, script)
    return f"[{text}]", lambda run, places: {p + 1 for p in places if p < len(run) and test(run[p])}


def hits(tokens, pattern, within="turn"):
    """CQP's standard strategy. Each hit is the list of its tokens."""
    matched = []
    for run in stretches(tokens, within):
        ends_taken = set()
        for start in range(len(run)):
            end = min(pattern(run, {start}) - {start}, default=None)
            if end is not None and end not in ends_taken:
                ends_taken.add(end)
                matched.append(run[start:end])
    return matched


def frequencies(tokens, by):
    """Each item's frequency and number of documents."""
    documents = defaultdict(list)
    for token in tokens:
        documents[getattr(token, by)].append(token.document)
    return {item: (len(names), len(set(names))) for item, names in documents.items()}


def beside(tokens, hit, boundary="sentence"):
    """The tokens before a hit and after it, as far as the boundary."""
    first, last = hit[0], hit[-1]
    in_document = [token for token in tokens if token.document == first.document]
    return (
        [
            t
            for t in in_document
            if getattr(t, boundary) == getattr(first, boundary) and t.position < first.position
        ],
        [
            t
            for t in in_document
            if getattr(t, boundary) == getattr(last, boundary) and t.position > last.position
        ],
    )


def collocates(tokens, matched, left, right, boundary):
    """For each collocate: O, R1, C1, N and its plain frequency."""
    nodes, window = {token for hit in matched for token in hit}, set()
    for hit in matched:
        before, after = beside(tokens, hit, boundary)
        window |= {*before[::-1][:left], *after[:right]}
    near = Counter(token.lc for token in window - nodes if token.counts)
    outside = Counter(token.lc for token in tokens if token.counts and token not in nodes)
    overall = Counter(token.lc for token in tokens if token.counts)
    return {w: (o, near.total(), outside[w], outside.total(), overall[w]) for w, o in near.items()}


def runs(tokens, length):
    every = (tuple(tokens[start : start + length]) for start in range(len(tokens) - length + 1))
    return [run for run in every if all(token.counts for token in run)]


def words_of(run):
    return tuple(token.lc for token in run)


def ngrams(tokens, length, boundary="sentence", skip_marks=False):
    kept = [token for token in tokens if not (skip_marks and token.kind == "pause")]
    return Counter(
        words_of(run) for stretch in stretches(kept, boundary) for run in runs(stretch, length)
    )


def sequences(tokens, matched, side, length, window, adjacent):
    seen = set()
    for hit in matched:
        before, after = beside(tokens, hit)
        near = after[:window] if side == "right" else before[::-1][:window][::-1]
        for size in range(1, length + 1):
            touching = near[:size] if side == "right" else near[-size:]
            seen |= set(runs(touching if adjacent else near, size))
    return Counter(map(words_of, seen))


def circumcollocates(tokens, matched, length):
    """For each (pre, post): its frequency and its expected frequency."""
    table = {}
    for before_size in range(1, length + 1):
        for after_size in range(1, length + 1):
            pairs = [
                (words_of(pre), words_of(post))
                for before, after in (beside(tokens, hit) for hit in matched)
                for pre in runs(before[-before_size:], before_size)
                for post in runs(after[:after_size], after_size)
            ]
            pres, posts = Counter(pre for pre, _ in pairs), Counter(post for _, post in pairs)
            for (pre, post), observed in Counter(pairs).items():
                table[pre, post] = observed, pres[pre] * posts[post] / len(pairs)
    return table


def phrase(words):
    """Japanese words are shown without spaces between them."""
    return re.sub("(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", " ".join(words))
