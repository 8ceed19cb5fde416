"""Corpora of plain texts, for the measures of vocabulary, quality and style."""

import numpy as np

import ordcorpus


def imported(folder, texts, extension="txt", **options):
    corpus = ordcorpus.open(folder / "test.ordc", create=True)
    for name, text in texts.items():
        (folder / f"{name}.{extension}").write_text(text, encoding="utf-8")
    assert corpus.add([folder / f"{name}.{extension}" for name in texts], **options).ok
    return corpus


def rows(result, *names):
    return [tuple(row[name] for name in names) for row in result]


def zipfian(seed, size, exponent=1.25):
    numbers = np.random.default_rng(seed).zipf(exponent, size) % 50_000
    return " ".join("w" + "".join(chr(97 + int(digit)) for digit in str(n)) for n in numbers)
