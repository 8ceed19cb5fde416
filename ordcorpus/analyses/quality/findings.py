"""A survey's findings as tables, with documents' names and positions in them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.lexical.outliers import outliers
from ordcorpus.analyses.lexical.vocabulary import measured
from ordcorpus.analyses.quality.survey import SHORTEST, Survey
from ordcorpus.errors import counted
from ordcorpus.search.matches import Matches
from ordcorpus.stats.lexical.spectra import pareto_discrete, zipf_slope
from ordcorpus.util.arrays import Ints, as_mask, as_numpy, encode, strings

_CONTEXT = 6
_QUOTED = 16


def documents_table(survey: Survey, spans: pa.Table) -> pa.Table:
    texts, sums, spectra = survey.texts, survey.sums, survey.texts.spectra()
    has_rate = (texts.lengths >= SHORTEST) & (sums["judged"] >= SHORTEST)
    words = np.where(has_rate, sums["judged"], np.nan)
    owners = as_numpy(pc.index_in(spans["document"], texts.labels["document"]))
    kinds, sizes = as_numpy(spans["kind"]), as_numpy(spans["words"])

    def total(weights: np.ndarray) -> Ints:
        return np.bincount(owners, weights, spectra.size).astype(np.int64)

    remarks = {
        "rough: errors in bursts, as in scans": has_rate & (2 * sums["scanned"] > sums["judged"]),
        "": has_rate,
        "too short to judge": texts.lengths < SHORTEST,
        "errors are not judged in this script": 2 * sums["alphabetic"] < texts.lengths,
    }
    remark = np.select([*remarks.values()], [*remarks], "too short without its damaged passages")
    return pa.table(
        {
            "document": texts.labels["document"],
            "tokens": spectra.tokens,
            "types": spectra.types,
            "hapaxes": spectra.hapaxes,
            "zipf_slope": measured(zipf_slope(spectra)[0]),
            "pareto": measured(pareto_discrete(spectra).alpha),
            "error_rate": measured((100 * sums["wrong"] / words).clip(0, 100).round(2)),
            "suspects": measured(np.where(sums["judged"], sums["suspect"], np.nan), "int64"),
            "duplicate": total(sizes * (kinds == "duplicate")),
            "foreign": total(sizes * (kinds == "foreign")),
            "debris": total((kinds == "markup") | (kinds == "encoding")),
            "hyphenated": sums["broken"].astype(np.int64),
            "malformed": measured((100 * sums["malformed"] / words).round(2)),
            **outliers(texts),
            "remark": pa.array(remark, pa.string(), mask=remark == ""),
        }
    )


def notes_on(survey: Survey, documents: pa.Table) -> tuple[str, ...]:
    notes, short = [], survey.texts.lengths < SHORTEST
    if short.any():
        notes.append(
            f"No error rate for {counted(int(short.sum()), 'document')} of under {SHORTEST:,} "
            "words: too short to judge."
        )
    if words := survey.sums["judged"][short].sum():
        rate = 100 * survey.sums["wrong"][short].sum() / words
        notes.append(f"Taken together, the short documents have about {rate:.1f}% wrong words.")
    if others := documents["error_rate"].null_count - int(short.sum()):
        notes.append(f"No error rate for {counted(others, 'long document')}; see the remarks.")
    return tuple(notes)


def _names(survey: Survey, tokens: Ints) -> pa.Array:
    return survey.texts.labels["document"].take(survey.documents_at(tokens))


def spans_table(survey: Survey) -> pa.Table:
    spans, stream = sorted(survey.spans, key=lambda span: span.start), survey.stream
    starts, ends, originals = np.array([span[1:] for span in spans], np.int64).reshape(-1, 3).T
    is_copy, originals = originals >= 0, originals.clip(0)
    # A garbled character may be invisible, so a short find is quoted with the words after it.
    document_ends = stream.edges[survey.documents_at(starts) + 1]
    return pa.table(
        {
            "document": _names(survey, starts),
            "kind": strings([span.kind for span in spans]),
            "first_token": stream.positions(starts),
            "last_token": stream.positions(ends - 1),
            "words": survey.words_in(starts, ends),
            "original_document": pc.if_else(is_copy, _names(survey, originals), None),
            "original_token": pa.array(stream.positions(originals), mask=~is_copy),
            "beginning": stream.quoted(starts, np.minimum(document_ends, starts + _QUOTED)),
        }
    )


def _suspects(survey: Survey) -> pa.Table:
    none = pa.schema({"token": "int64", "word": "string", "likely": "string", "chance": "float64"})
    return pa.concat_tables([none.empty_table(), *survey.suspects])


def suspect_hits(survey: Survey, document: str, word: str) -> Matches:
    suspects = _suspects(survey)
    tokens = as_numpy(suspects["token"].filter(pc.equal(suspects["word"], word)))
    return survey.stream.as_hits(tokens[as_mask(pc.equal(_names(survey, tokens), document))])


def suspects_table(survey: Survey) -> pa.Table:
    """A row for each word in each document, the surest and commonest first."""
    suspects = _suspects(survey)
    tokens = as_numpy(suspects["token"])
    documents, words = survey.documents_at(tokens), encode(suspects["word"])[1]
    keys = documents * (len(suspects) + 1) + words
    _, rows, numbers, counts = np.unique(keys, True, True, True)
    chances = np.bincount(numbers, as_numpy(suspects["chance"])) / counts
    order = np.lexsort((-chances * counts, documents[rows]))
    rows, stream = rows[order], survey.stream
    tokens, documents = tokens[rows], documents[rows]
    starts = np.maximum(tokens - _CONTEXT, stream.edges[documents])
    ends = np.minimum(tokens + _CONTEXT + 1, stream.edges[documents + 1])
    return pa.table(
        {
            "document": _names(survey, tokens),
            "word": suspects["word"].take(rows),
            "likely": suspects["likely"].take(rows),
            "frequency": counts[order],
            "chance": chances[order].round(2),
            "first_token": stream.positions(tokens),
            "example": stream.quoted(starts, ends),
        }
    )


def sections_table(survey: Survey) -> pa.Table:
    none = pa.schema({"start": "int64", "last": "int64", "error_rate": "float64"})
    sections = pa.concat_tables([none.empty_table(), *survey.sections])
    starts, lasts = as_numpy(sections["start"]), as_numpy(sections["last"])
    return pa.table(
        {
            "document": _names(survey, starts),
            "first_token": survey.stream.positions(starts),
            "last_token": survey.stream.positions(lasts),
            "error_rate": as_numpy(sections["error_rate"]).round(1),
        }
    )
