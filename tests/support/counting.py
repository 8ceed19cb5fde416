"""A corpus of many segments, and a call of every counting analysis to try on it."""

from random import Random

import pytest

import ordcorpus
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.search.dask_fold import FAN_IN
from tests.support import oracle
from tests.support.helpers import rows, textgrid

_SIZES = Sizes(partition_tokens=80, block_bytes=40)
_TAGS = {"N": "NOUN", "V": "VERB", "X": "ADP"}


def fill(place, folder, documents=20):
    """Import random documents, a few to a segment and out of order, and give their tokens."""
    random, tokens, paths = Random(5), [], []
    for number in range(documents):
        document = oracle.random_document(random, f"{number:02}", "cyrillic")
        document = [token._replace(pos=_TAGS[token.pos]) for token in document]
        paths.append(folder / f"{number:02}.vrt")
        paths[-1].write_text(oracle.as_vertical(document), encoding="utf-8")
        tokens += document
    random.shuffle(paths)
    corpus = ordcorpus.open(place, create=True)
    for some in (paths[::2], paths[1::2]):
        assert corpus.add(some, columns=oracle.COLUMNS, sizes=_SIZES).ok
    assert len(corpus._subject().scopes) > FAN_IN
    return tokens


def add_speech(place, folder):
    ann, bob = [(0, 1, "ну"), (1.5, 2, "вот"), (4, 5, "да")], [(0.5, 1.25, "ну"), (6, 7, "вот")]
    (folder / "talk.TextGrid").write_text(textgrid({"A - words": ann, "B - words": bob}), "utf-8")
    assert ordcorpus.open(place).add(folder / "talk.TextGrid", importer="mfa", sizes=_SIZES).ok


def _hits(corpus):
    return corpus.search('[lc="ну"]')


ANALYSES = {
    "count": lambda c: c.search('[lc="ну"] []? [pos="NOUN"]').count(by="lemma", per="genre"),
    "count of rarer forms": lambda c: c.search('"ну" []').count(by="word", min_frequency=3),
    "count with labels": lambda c: (
        c.where(speaker="A").search('a:[] "вот" b:[] :: a.pos = b.pos').count()
    ),
    "count of structures": lambda c: (
        c.search('<s/> containing "вот"').not_near("дома").count(per="speaker")
    ),
    "intervals": lambda c: _hits(c).count(per="genre", confidence=95, sampled="speaker"),
    "freq": lambda c: c.freq(),
    "commonest words": lambda c: c.where(speaker="A").freq(by="word", limit=3),
    "freq per document": lambda c: c.freq(per="document", top=2, limit=21, ties="mean"),
    "freq of hits": lambda c: c.search('"ну" []').freq(limit=4),
    "collocates": lambda c: _hits(c).collocates(by="lemma", limit=4),
    "collocates once a hit": lambda c: _hits(c).collocates(windows="once_per_hit"),
    "sequences": lambda c: _hits(c).sequences(raw=True, limit=9),
    "grouped sequences": lambda c: _hits(c).sequences(side="left", group=True, top=2),
    "maximal sequences": lambda c: _hits(c).sequences(raw=True, maximal=True, min_frequency=2),
    "distinct sentences": lambda c: _hits(c).sequences(raw=True, length=2, distinct=True),
    "characters": lambda c: _hits(c).sequences(characters=True, limit=9),
    "circumcollocates": lambda c: _hits(c).circumcollocates(limit=5),
    "pairs by score": lambda c: _hits(c).circumcollocates(
        raw=True, length=2, sort="score", limit=9
    ),
    "ngrams": lambda c: c.ngrams(length=3, min_frequency=2),
    "long ngrams": lambda c: c.ngrams(length=16, all_tokens=True, limit=5),
    "keywords": lambda c: c.where(genre="talk").keywords(),
    "dispersion": lambda c: c.dispersion(parts="speaker", sort="arf", limit=5),
    "dispersion in chunks": lambda c: c.dispersion(chunks=7),
    "dispersion of hits": lambda c: _hits(c).dispersion(),
    "entry": lambda c: c.entry("ну"),
    "timing": lambda c: c.timing(per="speaker"),
}


def answer(name, corpus):
    """All that an analysis gives. Decimals may differ by the order in which they were added."""
    result = ANALYSES[name](corpus)
    assert len(result)
    tables = [rows(result), *(rows(result.side(side)) for side in result.tables)]
    return [result.total, result.notes, *(v for table in tables for row in table for v in row)]


def about(expected):
    return [pytest.approx(v, rel=1e-12) if isinstance(v, float) else v for v in expected]
