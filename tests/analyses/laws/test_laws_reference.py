"""Published cases, through the methods that users call wherever one takes their input."""

import json

import numpy as np
import pytest

import ordcorpus
from ordcorpus.stats.lexical.grammar import shortest_grammar
from ordcorpus.stats.lexical.lengths import dispersion_quotient
from ordcorpus.stats.models.moments import ord_criteria
from tests.support.helpers import rows
from tests.support.laws_helpers import corpus_of
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/measuring_cases.json").read_text("utf-8"))["cases"]


def summary(result):
    [row] = result.side("summary")
    return row


def text_of(lengths):
    return " ".join(own if isinstance(own, str) else "Ба" * own for own in lengths)


def length_parameters(given, folder):
    lengths = np.repeat(np.arange(len(given["freq"])) + 1, given["freq"]).tolist()
    result = corpus_of(folder, text_of(lengths)).word_lengths()
    criteria = ord_criteria(rows(result, "frequency"))
    return summary(result) | dict(zip("IS", criteria, strict=True))


def readability(given, folder):
    table = ordcorpus.table({"SeL": [given["SeL"]], "WoL": [given["WoL"]]})
    options = {code: {"lang": code} for code in ("en", "de", "fr", "es", "uk", "ru")}
    options |= {f"nl_{name}": {"formula": name} for name in ("brouwer", "douma")}
    found = {name: rows(table.readability(**own), "flesch")[0] for name, own in options.items()}
    return found | {"tuldava": rows(table.readability(), "tuldava")[0]}


def motifs(given, folder):
    corpus = corpus_of(folder, text_of(given["values"]))
    options = {"order": given["order"], "boundary": given.get("boundary", "none")}

    def listed(**more):
        found = rows(corpus.motifs(**options, **more), "motif", "frequency")
        return [list(map(int, motif.split("-"))) for motif, n in found for _ in range(n)]

    return {"L": listed(), "motifs": listed(), "LL": listed(second="length")}


def script_complexity(given, folder):
    table = ordcorpus.table({name: [number] for name, number in given.items()})
    return next(iter(table.script_complexity().side("characters")))


def orthographic_uncertainty(given, folder):
    phonemes = given["units_with_k_spellings"]
    return summary(
        ordcorpus.table({"spellings": [1, 2], "phonemes": phonemes}).script_uncertainty()
    )


def utility_hierarchy(given, folder):
    result = ordcorpus.table({"frequency": given["freq_by_rank"]}).utility(alpha=given["alpha"])
    return summary(result) | {"class_sizes": rows(result, "types")}


METHODS = {
    "length_parameters": length_parameters,
    "dispersion_quotient": lambda given, _: {"d": dispersion_quotient(**given).tolist()},
    "readability": readability,
    "motifs": motifs,
    "script_complexity": script_complexity,
    "runs_test": lambda given, _: summary(
        ordcorpus.table({"complexity": given["complexities"]}).script_complexity()
    ),
    "pearson": lambda given, _: summary(
        ordcorpus.table({"frequency": given["x"], "complexity": given["y"]}).script_complexity()
    ),
    "orthographic_uncertainty": orthographic_uncertainty,
    "grammar_vocabulary/repair": lambda given, folder: next(
        iter(corpus_of(folder, given["text"]).grammar(method="repair"))
    ),
    "grammar_vocabulary/mdl": lambda given, _: {
        "V": [shortest_grammar(given["text"] * times).vocabulary for times in given["repeat"]]
    },
    "utility_hierarchy": utility_hierarchy,
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_published_case(case, tmp_path):
    found = METHODS[case["method"]](case["input"], tmp_path)
    for name, expected in case["recomputed"].items():
        if case["method"] == "motifs":
            assert sorted(found[name]) == sorted(expected)
        else:
            assert found[name] == pytest.approx(expected, abs=case["tolerance"][name]), name
