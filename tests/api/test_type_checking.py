"""What mypy says of a user's script."""

import re
import subprocess
import sys

import pytest

from tests.support.paths import ROOT

pytestmark = pytest.mark.slow

SCRIPT = """\
import ordcorpus

corpus = ordcorpus.open("speech.ordc")
hits = corpus.where(gender="F").search("ну")
print(corpus.entry(["ну"]).articles[0].collocations)
hits.sample(10).concordance(sort="right").head(5).save("lines.xlsx")
hits.collocates(window=3, measure="mi").plot().savefig("collocates.png")
print(corpus.word_lengths().head(5).fit("singh-poisson").outcomes)
corpus.features(characters=3).classify(label="author").side("summary")
corpus.motifs().side("lengths").fit("power-exponential")
corpus.keywords(reference=corpus.where(gender="M"))
ordcorpus.table(hits.collocates()).fit("zipf-mandelbrot")
corpus.freq().hits(0).collocates().hits({"collocate": "ну"}).concordance()
print(ordcorpus.check("drafts").findings)
hits.export("data", to="csv", keep_field=["age"], anonymise=True)
corpus.run("burrows-delta", by="lemma", label="author")

corpus.export("data", too="csv")  # call-arg
corpus.export("data", to="docx")  # arg-type
corpus.check(tolerence=0.1)  # call-arg
ordcorpus.agreement("a.eaf", "b.eaf", tolerance="wide")  # arg-type
corpus.run("ord-words", min_frequency="3")  # arg-type
hits.collocates(windw=3)  # call-arg
hits.collocates(window="3")  # arg-type
hits.collocates(measure="best")  # arg-type
hits.concordance(windw=3)  # call-arg
corpus.freq().fit()  # call-arg
corpus.collocates()  # attr-defined
hits.entry(["ну"])  # attr-defined
hits.concordance().classify()  # attr-defined
corpus.freq().hits(0).entry(["ну"])  # attr-defined
corpus.vocabulary().hits(0)  # attr-defined
corpus.freq().spectrum().hits(0)  # attr-defined
corpus.freq().articles  # attr-defined
ordcorpus.chek("drafts")  # attr-defined
"""


def test_mypy_accepts_the_right_calls_and_names_each_wrong_one(write):
    script = write("script.py", SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(script)]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8").stdout
    errors = re.findall(r"script\.py:(\d+): error: .*\[([a-z-]+)\]$", said, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert errors == [(str(n), line.split("# ")[1]) for n, line in lines if "# " in line], said
