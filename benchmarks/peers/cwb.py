"""The Corpus Workbench: one CQP process, and cwb-scan-corpus for lists. Nothing is compressed."""

import re
import shutil
import subprocess
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.peers import jobs
from benchmarks.peers.jobs import Job, Work
from benchmarks.verticals import END_MARK

_CORPUS = "BENCHMARK"
_END_OF_ANSWER = b"-::-EOL-::-\n"
_MATCH = re.compile("<<(.*)>>")


class CWB:
    name = "CWB"
    needs = "cqp and the cwb-* programs on the PATH"

    @staticmethod
    def version() -> str | None:
        if not shutil.which("cqp"):
            return None
        banner = subprocess.run(["cqp", "-v"], capture_output=True, text=True).stdout
        return banner.partition("Version:")[2].split()[0]

    @staticmethod
    def build_commands(vertical: Path, folder: Path) -> list[list[str]]:
        (data := folder / "data").mkdir()
        files = ["-f", str(vertical), "-d", str(data), "-R", str(folder / _CORPUS.lower())]
        attributes = ["-P", "pos", "-P", "lemma", "-S", "s:0", "-S", "text:0+id+genre"]
        return [
            ["cwb-encode", "-c", "utf8", *files, *attributes],
            ["cwb-makeall", "-r", str(folder), _CORPUS],
        ]

    def __init__(self, folder: Path) -> None:
        self._folder, self._ranges = folder, folder / "data" / "ranges.tsv"
        self._cqp = subprocess.Popen(
            ["cqp", "-c", "-r", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._ask(
            f"set PrettyPrint off; set Optimize on; {_CORPUS}; set Context {jobs.CONTEXT} words; "
            'set LeftKWICDelim "<<"; set RightKWICDelim ">>"; set PrintStructures "text_id"'
        )

    def _ask(self, commands: str) -> bytes:
        assert self._cqp.stdin and self._cqp.stdout
        self._cqp.stdin.write(f"{commands};\n.EOL.;\n".encode())
        self._cqp.stdin.flush()
        answer = bytearray()
        while not answer.endswith(_END_OF_ANSWER):
            if not (piece := self._cqp.stdout.read1(1 << 20)):  # type: ignore[attr-defined]
                raise RuntimeError(f"CQP stopped: {answer.decode()}")
            answer += piece
        if b"CQP Error" in answer:
            raise RuntimeError(answer.removesuffix(_END_OF_ANSWER).decode())
        return bytes(answer[: -len(_END_OF_ANSWER)])

    def prepared(self, job: Job) -> Work:
        self._ask(_CORPUS)
        if job.genre or job.kind == "ngrams":
            self._ask(f'Part = <text_genre = "{job.genre or ".*"}"> [] expand to text')
            self._ask(f'tabulate Part match, matchend > "{self._ranges}"; Part')
        if job.kind == "collocates":
            # Loading the word list and Arrow's modules is no part of CWB's time.
            self._collocates(Job("collocates", f'"{END_MARK}" cut 1'))
        return partial(getattr(self, f"_{job.kind}"), job)

    def _hit_count(self, query: str) -> int:
        return int(self._ask(f"Hits = {query}; size Hits"))

    def _search(self, job: Job) -> str:
        return jobs.hits_answer(self._hit_count(job.query))

    def _page(self, job: Job) -> str:
        lines = self._ask(f"Hits = {job.query} cut {jobs.PAGE_LINES}; cat Hits")
        return jobs.page_answer(_MATCH.findall(lines.decode()))

    @cached_property
    def _lexicon(self) -> dict[str, int]:
        listed = _output("cwb-lexdecode", "-r", str(self._folder), "-f", "-b", _CORPUS)
        table = _table(listed, "frequency", "word")
        return dict(zip(table["word"].to_pylist(), table["frequency"].to_pylist(), strict=True))

    def _collocates(self, job: Job) -> str:
        """CQP only counts, one offset at a time. Its front ends add up and score, as here."""
        hits = self._hit_count(job.query)
        steps = range(1, jobs.WINDOW + 1)
        places = [*(f"match[-{n}]" for n in steps), *(f"matchend[{n}]" for n in steps)]
        counted = self._ask("; ".join(f"group Hits {place} word" for place in places))
        near = _table(counted, "word", "frequency").group_by("word", use_threads=False)
        totals = near.aggregate([("frequency", "sum")])
        totals = totals.filter(pc.field("frequency_sum") >= jobs.LEAST_FREQUENCY)
        overall = [self._lexicon.get(word, 1) for word in totals["word"].to_pylist()]
        scores = 14 + np.log2(2 * totals["frequency_sum"].to_numpy() / np.add(overall, hits))
        totals.take(np.argsort(-scores)[: jobs.PAGE_LINES])
        return jobs.hits_answer(hits)

    def _circumcollocates(self, job: Job) -> str:
        """The pairs and both margins, which is all that their scores need."""
        hits = self._hit_count(job.query)
        for places in ("matchend[1] word by match[-1]", "match[-1]", "matchend[1]"):
            self._ask(f"group Hits {places} word cut {jobs.LEAST_FREQUENCY}")
        return jobs.hits_answer(hits)

    def _scanned(self, job: Job) -> np.ndarray:
        """Frequencies within the documents that `prepared` listed."""
        options = ["-q", "-r", str(self._folder), "-f", str(jobs.LEAST_FREQUENCY)]
        keys = [f"word+{offset}" for offset in range(job.length)]
        listed = _output("cwb-scan-corpus", *options, "-R", str(self._ranges), _CORPUS, *keys)
        return _table(listed, "frequency", *keys)["frequency"].to_numpy()

    def _ngrams(self, job: Job) -> str:
        frequencies = self._scanned(job)
        return jobs.list_answer(len(frequencies), int(frequencies.sum()))

    def _frequencies(self, job: Job) -> str:
        return jobs.top_answer(np.sort(self._scanned(job))[-jobs.PAGE_LINES :].tolist())


def _output(*command: str) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def _table(lines: bytes, *names: str) -> pa.Table:
    types = {name: pa.int64() if name == "frequency" else pa.string() for name in names}
    return csv.read_csv(
        pa.BufferReader(lines or b"\n"),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=types),
    )
