"""Lists that are limited to a part of speech."""

import pytest

from ordcorpus import UsageError
from tests.support.helpers import rows

SENTENCES = [
    "the/DET red/ADJ light/NOUN shines/VERB",
    "the/DET red/ADJ lamp/NOUN shines/VERB",
    "the/DET red/ADJ glow/VERB shines/VERB",
    "we/PRON light/VERB lamp/NOUN oil/NOUN",
]


@pytest.fixture
def tagged(corpus, write):
    sentences = (own.replace("/", "\t").replace(" ", "\n") for own in SENTENCES)
    text = "".join(f"<s>\n{own}\n</s>\n" for own in sentences)
    assert corpus.add(write("a.vrt", text), columns="word,pos").ok
    return corpus


def test_ngrams_take_one_tag_for_all_their_words_or_one_for_each(tagged):
    assert rows(tagged.ngrams(pos="noun"), "ngram") == ["lamp oil"]
    assert rows(tagged.ngrams(pos="ADJ NOUN"), "ngram") == ["red lamp", "red light"]
    assert rows(tagged.ngrams(length=1, pos="VERB"), "ngram", "frequency") == [
        ("shines", 3),
        ("glow", 1),
        ("light", 1),
    ]
    with pytest.raises(UsageError, match="3 tags, for 2 words"):
        tagged.ngrams(pos="DET ADJ NOUN")
    with pytest.raises(UsageError, match='no part of speech fits "NUON"'):
        tagged.ngrams(pos="NUON")


def test_dispersion_counts_only_the_tokens_with_the_tag(tagged):
    nouns = tagged.dispersion(pos="NOUN", chunks=2)
    assert rows(nouns, "item", "frequency", "range") == [
        ("lamp", 2, 2),
        ("light", 1, 1),
        ("oil", 1, 1),
    ]
    with pytest.raises(UsageError, match="put the class in the query"):
        tagged.search("lamp").dispersion(pos="NOUN")


def test_similar_words_must_mostly_have_the_tag(tagged):
    assert {"glow", "light"} <= set(rows(tagged.similar("lamp", min_frequency=1), "item"))
    verbs = rows(tagged.similar("lamp", pos="VERB", min_frequency=1), "item")
    assert "glow" in verbs and "light" not in verbs
