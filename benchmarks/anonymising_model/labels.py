"""Gold tokens, carried over to the pieces that the network sees."""

import numpy as np
import pyarrow as pa

from benchmarks.anonymising_gold import Document
from ordcorpus.export.anonymise.finding import network
from ordcorpus.export.anonymise.finding.pieces import CASELESS, Pieces, cut
from ordcorpus.util.arrays import Ints, edges_of

UNTAUGHT = -100


def labelled_pieces(documents: list[Document]) -> tuple[Pieces, Ints]:
    sentences = [sentence for document in documents for sentence in document]
    texts = ["".join(token.word + token.space for token in sentence) for sentence in sentences]
    tokens = [token for sentence in sentences for token in sentence]
    pieces = cut(pa.array(texts), np.repeat(np.arange(len(documents)), list(map(len, documents))))
    letters = edges_of(list(map(len, texts)))[pieces.texts] + pieces.starts
    owners = np.repeat(np.arange(len(tokens)), [len(t.word + t.space) for t in tokens])[letters]
    flags = [(t.is_name, t.is_other_name, t.is_counted, t.is_unsure) for t in tokens]
    is_name, is_other_name, is_counted, is_unsure = np.array(flags)[owners].T
    is_unsure &= pieces.are_plain_names | (pieces.cases != CASELESS)
    follows_at = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")[letters - 1] == ord("@")
    return pieces, np.select(
        [~pieces.are_words | ~is_counted | follows_at | is_unsure, is_name, is_other_name],
        [UNTAUGHT, network.PERSONAL_NAME, network.OTHER_NAME],
        network.NO_NAME,
    )
