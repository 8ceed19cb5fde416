"""Runs under the Python that has conc, so it uses nothing of this project. It speaks JSON.

python conc_process.py build|query TEXTS FOLDER [WORD...]
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from statistics import median
from typing import Any

_NAME = "benchmark"


def _seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _warm_median(work: Callable[[], Any]) -> float:
    work()
    return median(_seconds(work) for _ in range(3))


def main(action: str, texts: str, folder: str, *words: str) -> Any:
    corpus = import_module("conc.corpus").Corpus(_NAME)
    if action == "build":
        return _seconds(partial(corpus.build_from_files, texts, f"{folder}/"))
    conc = import_module("conc.conc").Conc(corpus.load(f"{folder}/{_NAME}.corpus"))
    return [
        {
            "hits": conc.concordance(word).summary_data.get("total_count", 0),
            "concordance": _warm_median(partial(conc.concordance, word, use_cache=False)),
            "collocates": _warm_median(partial(conc.collocates, word)),
        }
        for word in words
    ]


if __name__ == "__main__":
    print(f"\n{json.dumps(main(*sys.argv[1:]))}")
