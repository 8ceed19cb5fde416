"""Runs under the Python that has conc, so it uses nothing of this project.

Given a folder of texts, it builds a corpus. Otherwise it answers lines such as "collocates whale".
"""

import sys
import time
from importlib import import_module

_NAME = "benchmark"


def main(folder: str, texts: str | None = None) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    corpus = import_module("conc.corpus").Corpus(_NAME)
    if texts:
        start = time.perf_counter()
        corpus.build_from_files(texts, f"{folder}/")
        print(time.perf_counter() - start, file=answers)
        return
    conc = import_module("conc.conc").Conc(corpus.load(f"{folder}/{_NAME}.corpus"))
    for line in sys.stdin:
        analysis, word = line.split()
        report = getattr(conc, analysis)(word)
        print(report.summary_data.get("total_count", 0), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
