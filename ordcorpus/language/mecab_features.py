"""Token attributes from the features of MeCab's dictionaries, IPAdic and UniDic."""

import csv
from collections.abc import Sequence

import pyarrow as pa

from ordcorpus.model.arrays import strings

ATTRIBUTES = ("lemma", "pos", "subpos", "conjugation", "form", "reading")

_IPADIC_FIELDS = 9
_UNIDIC_FIELDS = 17
_UNIDIC_KANA = {26: 17, 29: 20}


def attributes(surface: str, fields: Sequence[str]) -> tuple[str | None, ...]:
    """One token's values for `ATTRIBUTES`. A word that MeCab does not know is its own lemma.

    >>> attributes("見", "動詞,自立,*,*,一段,連用形,見る,ミ,ミ".split(","))
    ('見る', '動詞', '自立', '一段', '連用形', 'ミ')
    """
    known = [field if field != "*" else "" for field in fields]
    known += [""] * (_IPADIC_FIELDS - len(known))
    if len(fields) >= _UNIDIC_FIELDS:
        # UniDic adds a gloss to some lemmas: 私-代名詞, コーヒー-coffee.
        lemma = known[7].partition("-")[0]
        reading = known[_UNIDIC_KANA.get(len(fields), 9)]
    else:
        lemma, reading = known[6], known[7]
    values = (known[0], "-".join(filter(None, known[1:4])), known[4], known[5], reading)
    return (lemma or surface, *(value or None for value in values))


def split_features(features: str) -> list[str]:
    """Features are CSV: UniDic quotes the values that hold a comma."""
    return next(csv.reader([features])) if '"' in features else features.split(",")


def feature_table(surfaces: list[str], features: list[str]) -> pa.Table:
    """A lexicon with a row for each surface form, and its features whole and by name."""
    rows = [
        attributes(surface, split_features(text))
        for surface, text in zip(surfaces, features, strict=True)
    ]
    named = {name: strings([row[i] for row in rows]) for i, name in enumerate(ATTRIBUTES)}
    return pa.table({"word": strings(surfaces), **named, "features": strings(features)})
