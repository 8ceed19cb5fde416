"""A random corpus, random queries in CQP's spelling, and the hits that CQP itself finds.

With CWB's programs on the path, `python -m tests.support.cqp` records its answers anew.
"""

import json
import subprocess
import tempfile
import zlib
from functools import cache
from itertools import count, groupby
from pathlib import Path
from random import Random

from tests.support.paths import TEST_DATA
from tests.support.waiting import PATIENCE

RECORDED = TEST_DATA / "cqp_hits.json"
QUERIES = 1200
FIRST_SAFE = 30
"""From this token on, no window of a `meet` reaches before the corpus."""

WORDS = ["ну", "Ну", "вот", "ВОТ", "всё", "все", "дом", "дома", "café", "cafe", "a", "?", "猫", "7"]
EXTENTS = ["s", "s", "2 s", "3 np", "2", "5 words"]
FEATURES = ["|Nom|Sg|", "|Nom|Pl|", "|Acc|Sg|", "|Sg|"]


@cache
def vertical():
    """One document, since CQP's matches cross documents and ours do not."""
    random, lines = Random(1), ["<text>"]
    for _ in range(12):
        lines.append(
            f'<div genre="{random.choice(["talk", "tale"])}" year="{random.randint(1, 4)}">'
        )
        for _ in range(random.randint(3, 12)):
            lines.append("<s>")
            for _ in range(random.choice([1, 2, 3, 5, 8])):
                words = random.choices(WORDS, range(len(WORDS), 0, -1), k=random.randint(1, 3))
                tokens = [
                    f"{w}\t{w.lower()[:3]}\t{random.choice('NNNVVA')}\t{random.choice(FEATURES)}"
                    for w in words
                ]
                lines += ["<np>", *tokens, "</np>"] if random.random() < 0.4 else tokens
            lines.append("</s>")
        lines.append("</div>")
    return "\n".join([*lines, "</text>", ""])


class Queries:
    """They keep clear of the differences that the manual lists."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.pick = self.random.choice

    def test(self):
        word = self.pick(WORDS[:-3])
        return self.pick(
            [
                f'word="{word}"',
                f'word="{word}"{self.pick(["%c", "%d", "%cd"])}',
                f'word!="{word}"',
                f'lemma="{word.lower()[:3]}"',
                f'word="{word[0]}.*"',
                f'word=".*{word[-1]}|猫"%c',
                r'word="\w{3}"',
                'word="?"%l',
                f'pos="{self.pick("NVA")}"',
                f'pos="{self.pick("NVA")}"',
                'pos="[NA]"',
                f'feats {self.pick(["contains", "not contains"])} "{self.pick(["Nom", "Sg"])}"',
                'feats matches "Sg|Acc"',
                self.pick(["np", "!np", "lbound(s)", "rbound(np)", '_.div_genre="talk"']),
                self.pick(["f(word) > 60", "word=lemma", "word!=lemma"]),
            ]
        )

    def condition(self):
        a, b, c = (self.test() for _ in range(3))
        forms = [a] * 8 + [f"{a} & {b}", f"{a} | {b} & {c}", f"!({a} | {b})", f"{a} -> {b}"]
        return self.pick(forms)

    def token(self):
        return self.pick([f"[{self.condition()}]"] * 4 + ["[]", f'"{self.pick(WORDS[:6])}"'])

    def item(self, depth=0):
        """It takes at least one token."""
        if depth < 2 and self.random.random() < 0.2:
            ways = [self.sequence(depth + 1) for _ in range(self.pick([1, 2]))]
            return f"({' | '.join(ways)}){self.pick(['', '', '+', '{2}'])}"
        return self.token() + self.pick([""] * 6 + ["+", "{2}", "{1,3}", "{2,}"])

    def gap(self):
        return self.token() + self.pick(["?", "*", "{0,2}", "{,3}"])

    def sequence(self, depth=0):
        items = [self.item(depth) for _ in range(self.pick([1, 1, 2, 2, 3]))]
        for _ in range(self.pick([0, 0, 1, 2])):
            items.insert(self.random.randint(0, len(items)), self.gap())
        return " ".join(items)

    def tagged(self):
        name, (a, b) = self.pick(["s", "s", "np"]), (self.sequence(1) for _ in "ab")
        return self.pick(
            [
                f"<{name}> {a}",
                f"{a} </{name}>",
                f"<{name}> {a} </{name}>",
                f"<{name}> []* {a} []* </{name}>",
                f"{self.token()} <{name}> {a} </{name}> {self.token()}",
                f"{a} </s> <s> {b}",
                f'<div_genre="talk"> {a}',
                f"{a} [: {self.test()} :]",
                f"[: {self.test()} :] {a}",
            ]
        )

    def labelled(self):
        """The first label stands at a fixed distance from the start, so CQP loses no path."""
        a, b = self.token(), self.token()
        gap = self.pick(["", "[]", '"ну"', "[]{0,3}", '[pos="N"]*', "[]*"])
        same = self.pick(["word", "lemma", "pos"])
        sign, folded = self.pick(["=", "=", "!="]), self.pick(["c", "d", "cd"])
        return self.pick(
            [
                f"a:{a} {gap} b:{b} :: a.{same} {sign} b.{same}",
                f'a:{a} {gap} b:{b} :: a.{same} = b.{same} & (a.pos="V" | b.word!="ну")',
                f"a:{a} {gap} [{same}{sign}a.{same}]",
                f"a:{a} [{same}=a.{same}]+ {b}",
                f"a:{a} {gap} b:{b} :: distabs(a, b) {self.pick('<>')} 2",
                f"a:{a} {gap} b:{b} :: {self.pick(['dist(a, b) = 2', 'distance(b, a) < -1'])}",
                f'a:{a} b:{b} :: normalize(a.word, "{folded}") {sign} normalize(b.word, "cd")',
                f'{a} [normalize(word, "{folded}"){sign}"все"]',
                f"{a} @[::] {gap} {b}",
                f"{a} {b} @[: {self.test()} :]",
                f"{a} {gap} {b} :: match.{same} = matchend.{same}",
                f'{self.sequence(1)} :: match.div_genre="talk"',
                f"{self.sequence(1)} :: int(match.div_year) >= 3",
                '(a:[pos="A"])? [pos="N"] :: a -> a.word="ну"%c',
                f"{a} @{b} {gap} {self.token()}",
                f'{a} [pos="N"]* @[pos="V"] {b}',
                '"ну" @[pos="A"]? [pos="N"]',
            ]
        )

    def position(self, depth=0):
        if depth and (depth > 1 or self.random.random() < 0.6):
            return f"[{self.condition()}]"
        a, b = self.position(depth + 1), self.position(depth + 1)
        low = self.random.randint(-4, 3)
        window = self.pick(["", "s", "np", *[f"{low} {low + self.random.randint(0, 5)}"] * 3])
        return self.pick([f"(union {a} {b})", *[f"(meet {a} {b} {window})"] * 3])

    def query(self):
        kind = self.pick([self.sequence] * 3 + [self.tagged, self.labelled] * 2 + [self.position])
        if kind == self.position:
            return f"MU{kind()}"
        strategy = self.pick(["", "", "(?shortest) ", "(?longest) ", "(?traditional) "])
        within = self.pick(["", "", " within s", " within s", " within np", " within 2 s"])
        within = self.pick([within] * 5 + [" within 4"])
        side, extent = self.pick(["", "", "left ", "right "]), self.pick(EXTENTS)
        after = self.pick([""] * 4 + [f" expand {side}to {extent}"])
        if "trad" in strategy:
            after = ""
        return f"{strategy}{kind()}{within}{after}"


def queries(number=QUERIES, first=0):
    return [Queries(seed).query() for seed in range(first, first + number)]


def cqp_hits(texts):
    """For each query, its hits as (first token, last token, target)."""
    with tempfile.TemporaryDirectory() as folder:
        data, registry, source = (Path(folder, name) for name in ("data", "registry", "in.vrt"))
        data.mkdir(), registry.mkdir(), source.write_text(vertical(), encoding="utf-8")
        layout = "-P lemma -P pos -P feats/ -S text -S div:0+genre+year -S s -S np"
        encode = ["cwb-encode", "-c", "utf8", "-d", data, "-f", source, "-R", registry / "t"]
        subprocess.run([*encode, *layout.split()], check=True, timeout=PATIENCE)
        subprocess.run(
            ["cwb-makeall", "-r", registry, "T"], check=True, capture_output=True, timeout=PATIENCE
        )
        script = "".join(f"A{n} = {text};\ndump A{n};\n.EOL.;\n" for n, text in zip(count(), texts))
        done = subprocess.run(
            ["cqp", "-c", "-b", "100000", "-r", registry, "-D", "T"],
            input=script,
            capture_output=True,
            encoding="utf-8",
            check=True,
            timeout=PATIENCE,
        )
    assert "Error" not in done.stderr, done.stderr
    answers = done.stdout.partition("\n")[2].split("-::-EOL-::-\n")[:-1]
    return [
        [tuple(map(int, line.split()[:3])) for line in answer.splitlines()] for answer in answers
    ]


def comparable(query, hits):
    """Without CQP's quirks, which the manual lists."""
    if query.startswith("MU"):
        hits = [hit for hit in hits if hit[0] >= FIRST_SAFE]
    if "[:" in query:
        hits = [hit for hit in hits if hit[1] < vertical().count("\t|") - 1]
    if query.startswith("(?traditional)"):
        return [min(same_start) for _, same_start in groupby(hits, lambda hit: hit[0])]
    return sorted({(first, last, -1) for first, last, _ in hits}) if "expand" in query else hits


def digest(hits):
    return [len(hits), zlib.crc32(repr(hits).encode())]


if __name__ == "__main__":
    version = (
        subprocess.check_output(["cqp", "-v"], text=True, timeout=PATIENCE)
        .split("Version:")[1]
        .strip()
    )
    answers = [
        digest(comparable(*pair)) for pair in zip(queries(), cqp_hits(queries()), strict=True)
    ]
    RECORDED.write_text(json.dumps({"cqp": version, "hits_and_crc32": answers}) + "\n")
