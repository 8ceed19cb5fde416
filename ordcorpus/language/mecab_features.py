"""Token attributes from the features of MeCab's dictionaries, IPAdic and UniDic."""

import csv
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.model.batch import with_columns
from ordcorpus.util.arrays import as_numpy, encode, strings

ATTRIBUTES = ("lemma", "pos", "subpos", "conjugation", "form", "reading")

_IPADIC_FIELDS = 9
_IPADIC_LEMMA, _IPADIC_READING = 6, 7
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
        lemma, reading = known[_IPADIC_LEMMA], known[_IPADIC_READING]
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


def ipadic_table(surfaces: pa.Array, features: pa.Array) -> pa.Table:
    """`feature_table` in bulk, for IPAdic, which quotes nothing."""
    cells = pc.split_pattern(features, ",")
    edges = as_numpy(cells.offsets)

    def field(number: int) -> pa.Array:
        places = edges[:-1] + number
        values = cells.values.take(pa.array(places, mask=places >= edges[1:]))
        return pc.if_else(pc.equal(values, "*"), None, values)

    # The fields before the lemma come in only some hundreds of combinations.
    grammars, rows = encode(pc.binary_join(pc.list_slice(cells, 0, _IPADIC_LEMMA), ","))
    return with_columns(
        feature_table([""] * len(grammars), grammars.to_pylist()).take(rows),
        word=surfaces,
        lemma=pc.coalesce(field(_IPADIC_LEMMA), surfaces),
        reading=field(_IPADIC_READING),
        features=features,
    )
