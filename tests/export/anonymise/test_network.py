"""The network that finds names: what it may and may not see."""

from random import Random

import numpy as np
import pyarrow as pa
import pytest

from ordcorpus.export.anonymise.finding.network import likelihoods
from ordcorpus.export.anonymise.finding.pieces import cut
from ordcorpus.export.anonymise.finding.usage import SCRIPTS, VECTORS, usage_table

SENTENCES = [
    *("вчера рома сказал", "Вера в людей", "Рома", "и вера пришла", "?"),
    *("Bill paid the bill", "we flew to Coron", "Coron said so", "田中さんが来た", "田中"),
]


@pytest.mark.parametrize("seed", range(5))
def test_other_documents_make_no_difference(seed):
    chance = Random(seed)
    documents = [chance.choices(SENTENCES, k=chance.randint(1, 3)) for _ in range(4)]
    alone = [likelihoods(cut(pa.array(texts), np.zeros(len(texts), int))) for texts in documents]
    owners = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    together = likelihoods(cut(pa.array([text for texts in documents for text in texts]), owners))
    assert together == pytest.approx(np.concatenate(alone), rel=1e-3)


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_vectors_were_made_for_this_list_of_words(script):
    with np.load(VECTORS) as file:
        assert file[script].shape[1] == len(usage_table(script)[0])


def test_a_words_other_occurrences_in_its_document_count():
    def first_word(*texts):
        return likelihoods(cut(pa.array(texts), np.zeros(len(texts), int)))[0]

    as_person = first_word("Tarvel is nice.", "Mr Tarvel said so.", "Then Mrs Tarvel smiled.")
    as_place = first_word("Tarvel is nice.", "We live in Tarvel.", "It is north of Tarvel.")
    assert as_person > 2 * as_place
