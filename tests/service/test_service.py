import io
import json
import tempfile

import openpyxl
import pyarrow.parquet
import pytest

import ordcorpus
from ordcorpus.analyses.framework.registry import every_analysis
from ordcorpus.errors import UsageError
from ordcorpus.service.api.calls import AnalysisCall, served_analyses
from ordcorpus.service.settings import served_corpora
from tests.support.serving import serving

TEXTS = {"one": "ну вот ну да. ну вот", "two": "да ну"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    for name, text in TEXTS.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    ordcorpus.open(folder / "речь.ordc", create=True).add(folder.glob("*.txt"), lang="ru")
    return folder


@pytest.fixture(scope="module")
def client(folder):
    with serving(folder / "речь.ordc") as running, running.client() as client:
        client.base_url = f"{running.url}/api/речь/"
        yield client


def column(answer, name):
    assert answer.status_code == 200, answer.text
    return [row[name] for row in answer.json()["rows"]]


def test_an_answer_has_rows_total_and_provenance(client):
    answer = client.get("freq?limit=1&offset=1&where=document=one&by=")
    assert (column(answer, "item"), column(answer, "frequency")) == (["вот"], [2])
    assert answer.json()["total"] == 3
    provenance = answer.json()["provenance"]
    assert (provenance["corpus"], provenance["where"]) == ("речь", ["document=one"])


@pytest.mark.parametrize(
    ("options", "hits"),
    [
        ("", 4),
        ("or=да&or=вот", 8),
        ("near=вот&near-window=0,1", 2),
        ("not_near=да", 1),
        ("except=ну", 0),
        ("sample=3&seed=5", 3),
    ],
)
def test_options_on_hits(client, options, hits):
    assert client.get(f"kwic?query=ну&{options}").json()["total"] == hits


def test_side_tables(client):
    assert client.get("info").json()["tables"] == ["speakers", "tiers", "fields"]
    assert client.get("info?table=fields").json()["provenance"]["table"] == "fields"


def test_downloads(client):
    def download(format):
        return client.get(f"freq?format={format}")

    assert download("csv").content.startswith("\ufeffrank,item,".encode())
    assert download("tsv").text.splitlines()[1].startswith("1\tну\t4\t")
    assert download("table").text.splitlines()[-1].split()[2] == "2"
    assert [row["frequency"] for row in download("json").json()] == [4, 2, 2]
    table = pyarrow.parquet.read_table(io.BytesIO(download("parquet").content))
    assert json.loads(table.schema.metadata[b"ordcorpus"])["corpus"] == "речь"
    book = openpyxl.load_workbook(io.BytesIO((sheet := download("XLSX")).content))
    assert book["result"]["B2"].value == "ну"
    assert sheet.headers["content-disposition"].endswith("%D1%80%D0%B5%D1%87%D1%8C-freq.xlsx")
    for format, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert download(format).content.startswith(start)
    assert "<html" in client.get("entry?expressions=ну&format=html").text


def test_an_analysis_of_another_ones_table_equals_that_of_the_uploaded_table(client):
    lengths = "word-lengths?unit=letters"
    chained = client.get(f"{lengths}&then=fit&fit.model=poisson")
    upload = {"file": ("длины.csv", client.get(f"{lengths}&format=csv").content)}
    uploaded = client.post("fit", data={"model": "poisson"}, files=upload)
    assert column(chained, "model") == ["poisson"]
    assert chained.json()["rows"] == uploaded.json()["rows"]
    assert uploaded.json()["provenance"]["file"] == "длины.csv"


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("kwic", "kwic needs a query"),
        ("kwic?query=ну&contex=2", 'Did you mean "context"?'),
        ("kwic?query=ну&query=да", "query takes one value"),
        ("kwic?query=ну&context=many", "context must be a whole number"),
        ("freq?near=да", "needs a query"),
        ("freq?limit=-1", "limit must be a whole number"),
        ("freq?format=doc", 'unknown format "doc"'),
        ("freq?format=html", "has no page"),
        ("info?format=png", "has no plot"),
        ("freq?then=kwic", '"kwic" takes no table'),
        ("freq?then=fit", "fit.model is missing"),
        ("fit?model=poisson", "fit takes a table"),
        ("freq?where=colour=red", "colour"),
    ],
)
def test_a_wrong_call_is_explained(client, request_, message):
    answer = client.get(request_)
    assert answer.status_code == 400
    assert message in answer.json()["error"]


def test_an_unknown_encoding_of_an_upload_is_explained(client):
    answer = client.post("fit?model=poisson&encoding=wë", files={"file": ("t.csv", "1,2")})
    assert 'unknown encoding "wë"' in answer.json()["error"]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("C:\\data\\表\u3000一.csv", "表\u3000一.csv"),
        ("../../t.csv", "t.csv"),
        *((name, None) for name in ("..", "NUL.csv", "t.csv:x", "x" * 300)),
    ],
)
def test_an_upload_keeps_only_a_plain_name(client, sent, kept):
    answer = client.post("script-complexity", files={"file": (sent, "complexity\n4\n7\n")})
    assert answer.status_code == (200 if kept else 400)
    assert answer.json().get("provenance", {}).get("file") == kept


def test_a_wrong_query_is_marked(client):
    error = client.get("kwic", params={"query": '[lema="ну"]'}).json()
    assert (error["start"], error["end"]) == (1, 5)


def test_no_request_names_a_file_or_a_statement(client, folder):
    study = folder / "own.toml"
    study.write_text('analysis = "freq"')
    assert client.get("sql", params={"statement": "SELECT 1"}).status_code == 404
    assert client.get("freq?then=sql&sql.statement=SELECT 1").status_code == 400
    assert "there is no study" in client.get("run", params={"name": str(study)}).json()["error"]
    assert "ord-words" in column(client.get("run"), "study")
    for option in ("index", "output", "cluster", "memory", "file"):
        assert "unknown option" in client.get(f"freq?{option}=x").json()["error"]


def test_every_option_that_names_a_file_is_refused():
    sources = [
        (own, parameter.name)
        for own in served_analyses().values()
        for parameter in own.parameters
        if parameter.is_source
    ]
    assert (every_analysis()["keywords"], "reference") in sources
    for own, name in sources:
        if own.may_take_corpus:
            with pytest.raises(UsageError, match=f'unknown option "{name}"'):
                AnalysisCall.of(own.command, [(name, "x"), *[("query", "x")] * own.takes_query])
        if own.may_take_table:
            with pytest.raises(UsageError, match="unknown option"):
                AnalysisCall.of("freq", [("then", own.command), (f"{own.name}.{name}", "x")])


def test_nothing_shows_where_the_server_keeps_things(client):
    answers = [
        client.get("info"),
        client.get("keywords?where=document=one"),
        client.get("keywords?where=document=one&format=parquet"),
        *(
            client.post("fit?model=poisson", files={"file": (name, b"\0\1\2")})
            for name in ("t.csv", "t.xlsx", "t.parquet", "my t.ods")
        ),
    ]
    assert [answer.status_code for answer in answers] == [200] * 3 + [400] * 4
    assert answers[-1].json()["error"].startswith("my t.ods: ")
    for answer in answers:
        assert tempfile.gettempdir().encode() not in answer.content
        assert b"ordcorpus-" not in answer.content


def test_corpora_are_named_apart(folder):
    target = str(folder / "речь.ordc")
    assert list(served_corpora([target, f"other={target}"])) == ["речь", "other"]
    with pytest.raises(UsageError, match="two corpora are called"):
        served_corpora([target, target])
    with pytest.raises(UsageError, match="whose recordings"):
        served_corpora([target, f"other={target}"], [str(folder)])
