"""Small corpora for the quantitative laws, and slow, plain versions of what they count."""

import math
from collections import Counter
from itertools import pairwise

import ordcorpus


def corpus_of(folder, *texts, extension="txt", **options):
    """The texts are the documents t0, t1, ..."""
    paths = [folder / f"t{number}.{extension}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    corpus = ordcorpus.open(folder / "laws.ordc", create=True)
    assert corpus.add(paths, **options).ok
    return corpus


def plain_motifs(values, falling=False):
    """None is a boundary."""
    motifs, last = [], None
    for value in values:
        if value is not None:
            if last is None or (value > last if falling else value < last):
                motifs.append([])
            motifs[-1].append(value)
        last = value
    return [tuple(motif) for motif in motifs]


def plain_grammar(text, repair):
    """The phrases that are used twice or more, by trying every replacement in full."""
    sequence, phrases = [*text, "#"], {letter: letter for letter in text}

    def cost(symbols):
        counts = Counter(symbols).values()
        return len(symbols) * math.log2(len(symbols)) - sum(n * math.log2(n) for n in counts)

    def replaced(pair, new):
        made = []
        for symbol in sequence:
            if made and (made[-1], symbol) == pair:
                made[-1] = new
            else:
                made.append(symbol)
        return [*made, *pair, "#"]

    while True:
        new = len(phrases)
        tried = {p: replaced(p, new) for p in dict.fromkeys(pairwise(sequence)) if "#" not in p}
        gains = {
            pair: replaced.count(new) if repair else round(cost(sequence) - cost(replaced), 9)
            for pair, replaced in tried.items()
            if replaced.count(new) > 1
        }
        if not gains or max(gains.values()) <= 0:
            rules = [rule for rule in phrases if isinstance(rule, int)]
            return [phrases[rule] for rule in rules if sequence.count(rule) > 1]
        best = max(gains, key=gains.get)
        sequence, phrases[new] = tried[best], phrases[best[0]] + phrases[best[1]]
