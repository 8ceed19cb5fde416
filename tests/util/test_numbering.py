from random import Random

import numpy as np
import pyarrow as pa
import pytest

from ordcorpus.errors import StoreError
from ordcorpus.index.files import MappedFile
from ordcorpus.index.vocabulary import GrowingVocabulary, Vocabulary
from ordcorpus.util import numbering
from ordcorpus.util.arrays import strings


@pytest.mark.parametrize("colliding", [False, True])
def test_texts_are_numbered_as_a_dictionary_would(monkeypatch, colliding):
    if colliding:
        monkeypatch.setattr(numbering, "_hashes", lambda texts: ~np.zeros(len(texts), np.uint64))
    random, known, expected = Random(1), numbering.Numbering(), {}
    for size in (0, 1, 3, 40, 5, 0, 200 if colliding else 5000, 70):
        texts = ["".join(random.choices("aaaя猫", k=random.randrange(20))) for _ in range(size)]
        found = known.find(strings(["sliced off", *texts])[1:])
        assert found.tolist() == [expected.get(text, -1) for text in texts]
        new = [text for text in dict.fromkeys(texts) if text not in expected]
        numbers = [expected.setdefault(text, len(expected)) for text in new]
        assert known.add(strings(new)).tolist() == numbers
    assert known.texts.to_pylist() == list(expected)


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(numbering, "MOST_BYTES", 5)
    known = numbering.Numbering()
    known.add(strings(["abc", "de"]))
    with pytest.raises(StoreError, match="over 2 GB"):
        known.add(strings(["f"]))


def test_a_vocabulary_gives_both_spellings_of_a_letter_one_id(tmp_path):
    def ids(vocabulary, *values):
        return vocabulary.ids(pa.chunked_array([strings(values)])).tolist()

    first = GrowingVocabulary(tmp_path, None)
    assert ids(first, "и\u0306", None, "й", "a") == [1, 0, 1, 2]
    assert ids(GrowingVocabulary(tmp_path, first.save()), "b", "и\u0306", "a") == [3, 1, 2]


@pytest.mark.parametrize("added", [3, 300])
def test_a_vocabulary_stays_in_order_as_it_grows(tmp_path, added):
    random, record = Random(2), None
    for size in (1000, added):
        growing = GrowingVocabulary(tmp_path, record)
        growing.ids(
            pa.chunked_array([["".join(random.choices("azя猫", k=9)) for _ in range(size)]])
        )
        record = growing.save()
    saved = Vocabulary(MappedFile(tmp_path / record.name))
    assert len(saved) > 1001
    assert saved.values.take(saved.order).to_pylist() == sorted(saved.values.to_pylist())
