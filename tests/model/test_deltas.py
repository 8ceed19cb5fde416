"""A delta gives back every byte, and is small where ELAN and Praat renumber."""

import re
from random import Random

import pytest

from ordcorpus.model.deltas import NOTHING, NormalForm, delta, patched

PIECES = [
    b'"ts',
    b'"a',
    b" [",
    b'"',
    b"]",
    b"0",
    b"7",
    b"999999999",
    b"\n",
    b"\r",
    b">",
    b"\xff\xfe",
]


@pytest.mark.parametrize("seed", range(5))
def test_any_bytes_come_back(seed):
    random = Random(seed)
    for _ in range(300):
        pieces = [*PIECES, random.randbytes(2), b"\x00\xd8"]
        old = random.choices(pieces, k=random.randrange(80))
        new = [random.choice(pieces) if random.random() < 0.1 else piece for piece in old[3:]]
        base, target = NormalForm.of(b"".join(old)), b"".join(new)
        for start in (base, NOTHING):
            assert patched(start, delta(start, NormalForm.of(target))).content() == target


@pytest.mark.parametrize(
    ("name", "serial", "encoding"),
    [
        ("elan/nzilbb_elan_word_phone.eaf", r'(?<="ts)\d+', "utf-8"),
        ("praat/nzilbb_t2.TextGrid", r"(?<=intervals \[)\d+", "utf-16"),
    ],
)
def test_renumbering_costs_little(real_corpora, name, serial, encoding):
    old = (real_corpora / "speech" / name).read_text("utf-8")
    new, count = re.subn(serial, lambda n: str(int(n[0]) + (int(n[0]) > 20)), old)
    base, target = (NormalForm.of(text.encode(encoding)) for text in (old, new))
    assert count > 500
    assert len(delta(base, target)) < len(delta(NOTHING, target)) / 20
