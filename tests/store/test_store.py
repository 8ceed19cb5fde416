"""The schema, users' SQL, and where a corpus lives."""

import re
import subprocess
import sys
from datetime import date
from random import Random
from uuid import uuid4

import psycopg
import pyarrow as pa
import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory

import ordcorpus
from ordcorpus import StoreError, UsageError, version
from ordcorpus.model.tagging import Tagging
from ordcorpus.store import listings, schema
from ordcorpus.store.connect import transaction
from ordcorpus.store.database import among, arrow_type
from ordcorpus.store.location import locate
from ordcorpus.util.bundled import bundled_folder
from tests.support.helpers import eaf, one_after_another, rows, textgrid, tokens
from tests.support.paths import ROOT


def test_the_migrations_build_the_schema(corpus, target):
    assert ScriptDirectory(str(bundled_folder("migrations"))).get_heads() == [version.STORED_FORMAT]
    with transaction(locate(target)) as database:
        inspector = sa.inspect(database.connection)
        built = {
            name: [(c["name"], arrow_type(c["type"])) for c in inspector.get_columns(name)]
            for name in set(inspector.get_table_names()) - {"alembic_version"}
        }
    assert built == {
        name: [(column.name, arrow_type(column.type)) for column in table.columns]
        for name, table in schema.metadata.tables.items()
    }


def test_the_manual_names_every_table_and_column(corpus):
    page = (ROOT / "docs" / "schema.md").read_text(encoding="utf-8")
    for name in [*schema.metadata.tables, *schema.views.tables, "token"]:
        [line] = re.findall(rf"^\| `{name}` \|.*", page, re.MULTILINE)
        columns = corpus.sql(f"SELECT * FROM {name}").to_arrow().column_names
        assert [column for column in columns if f"`{column}`" not in line] == []


def test_a_newer_format_is_refused(corpus, target):
    with transaction(locate(target), write=True) as database:
        database.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="upgrade ordcorpus"):
        corpus.sql("SELECT 1")


def test_awkward_text_and_times_survive_the_store(corpus, write):
    labels = ["NULL", "\\.", 'a,"b"\nc', "{x}", "\\N \\\\", "😀'; --"]
    intervals = [(n + 0.1 + 0.2, n + 1 - 1e-7, label) for n, label in enumerate(labels)]
    corpus.add(write("a.TextGrid", textgrid({"utterance": intervals})))
    # A second file makes the index read the first one back from the store.
    corpus.add(write("b.txt", "x"))
    assert rows(corpus.annotations(), "start", "end", "value") == intervals
    assert rows(corpus.search("NULL").concordance(), "start", "end") == [intervals[0][:2]]


def test_random_rows_survive_bulk_loading(corpus, target, monkeypatch):
    monkeypatch.setattr("ordcorpus.store.database._ROWS_A_COPY", 7)
    random = Random(4)
    values = {
        sa.Integer: [0, -1, 2**31 - 1],
        sa.BigInteger: [45_000_000_000, -3],
        sa.Double: [0.1 + 0.2, -1e300],
        sa.Boolean: [True, False],
        sa.Date: [date(1867, 2, 9), date(2000, 1, 1), date(2031, 12, 31)],
        sa.Text: ["", "NULL", "猫\n\\"],
        sa.LargeBinary: [b"", b"\0\xff"],
    }

    def drawn(kind, nulls):
        if random.random() < nulls:
            return None
        if isinstance(kind, sa.ARRAY):
            return [drawn(kind.item_type, nulls) for _ in range(random.randrange(4))]
        return random.choice(values[type(kind)])

    kinds = [*values, *map(sa.ARRAY, (sa.Integer, sa.Double, sa.Boolean))]
    columns = [sa.Column(f"c{number}", kind) for number, kind in enumerate(kinds)]
    table = sa.Table("trial", sa.MetaData(), *columns)
    written = [
        {column.name: drawn(column.type, nulls) for column in columns}
        for nulls in [0] * 14 + [0.3] * 40 + [1] * 14
    ]
    with transaction(locate(target), write=True) as database:
        table.create(database.connection)
        database.insert(table, written)
        assert list(map(dict, database.execute(table.select()).mappings())) == written


def test_totals_and_ids_hold_at_45_billion_tokens(make_corpus, target, write):
    """The documents' rows alone stand in for such a corpus."""
    corpus, full = make_corpus("one"), {"tokens": 8_000_000, "words": 8_000_000}
    like = {"source_id": 1, "part_id": 1, "tiers": 0, "annotations": 0, "sentences": 1, **full}
    like["tagging"] = Tagging().stored
    with transaction(locate(target), write=True) as database:
        many = [{**like, "id": 10_000_000 + n, "name": f"d{n}"} for n in range(5625)]
        database.insert(schema.documents, many)
    assert corpus.add(write("last.txt", "two words")).ok
    statement = "SELECT sum(tokens) AS tokens, max(id) AS id FROM documents"
    assert list(corpus.sql(statement)) == [{"tokens": 45_000_000_003, "id": 10_005_625}]
    assert rows(corpus.search("words").concordance(), "document") == ["last"]


def test_the_token_view_has_a_row_for_each_token(corpus, write):
    tiers = {"Frase": one_after_another("да //", "нет"), "Speaker": one_after_another("A", "B")}
    corpus.add(write("a.TextGrid", textgrid(tiers)), importer="ord")
    corpus.add(write("b.txt", "One. Two"))
    assert tokens(corpus, "position", "sentence", "speaker", "lc", "start_time") == [
        (0, 0, "A", "да", 0),
        (1, 0, "A", "//", 0),
        (2, 1, "B", "нет", 1),
        (0, 0, None, "one", None),
        (1, 0, None, ".", None),
        (2, 1, None, "two", None),
    ]


def test_sql_gives_plain_numbers_and_takes_percent_signs(make_corpus):
    corpus = make_corpus("one two", "three")
    statement = "SELECT sum(words) AS n, avg(words) AS n FROM documents WHERE name LIKE 't%';"
    assert list(corpus.sql(statement)) == [{"n": 3, "n_2": 1.5}]


def test_sql_changes_nothing(make_corpus, tmp_path):
    corpus = make_corpus("one")
    for statement in (
        "DELETE FROM sentences",
        "COMMIT; DELETE FROM sentences",
        "SELECT 1; DELETE FROM sentences",
        "WITH gone AS (DELETE FROM sentences RETURNING 1) SELECT * FROM gone",
        f"COPY documents TO '{tmp_path / 'out.csv'}'",
        f"SELECT * FROM read_text('{tmp_path / 'text1.txt'}')",
        "SELECT nothing FROM token",
    ):
        with pytest.raises(UsageError):
            corpus.sql(statement)
    assert tokens(corpus, "word") == ["one"]
    assert not (tmp_path / "out.csv").exists()


def test_a_missing_corpus_is_not_made_by_a_query(target):
    for _ in range(2):
        with pytest.raises(UsageError, match="no corpus"):
            ordcorpus.open(target)


def test_a_corpus_is_never_made_among_other_files(write, tmp_path):
    write("recordings/a.eaf", "")
    with pytest.raises(UsageError, match="is not a corpus"):
        ordcorpus.open(tmp_path / "recordings", create=True)


def test_a_folder_may_have_any_name(tmp_path, write):
    corpus = ordcorpus.open(tmp_path / "мой корпус #1 100% 'x'.ordc", create=True)
    corpus.add(write("a.txt", "one"))
    assert tokens(corpus, "word") == ["one"]


@pytest.mark.parametrize(
    "form",
    [
        "{0}:s3cret@{1}{2}",
        "{0}@{1}{2}?password=s3cret",
        "{0}:s3cret@x@{1}{2}",
        "{0}:s3cret/x@{1}{2}",
    ],
)
@pytest.mark.parametrize("database", ["postgres", "missing", "postgres?wrong=%"])
def test_no_output_shows_a_password(postgresql_server, run, write, form, database):
    url = form.format(*postgresql_server.split("@"), database)
    outputs = [run("import", url, write("a.txt", "x")).output, run("info", url).output]
    assert all(output and "s3cret" not in output for output in outputs)


def database_with(server, options):
    name = f"test_{uuid4().hex}"
    with psycopg.connect(server + "postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
    return server + name


@pytest.mark.parametrize("encoding", ["EUC_JP", "WIN1251", "SQL_ASCII"])
def test_a_database_that_is_not_in_utf8_is_refused(postgresql_server, encoding):
    url = database_with(postgresql_server, f"ENCODING '{encoding}'")
    with pytest.raises(StoreError, match=f"keeps its text as {encoding}, and a corpus needs UTF8"):
        ordcorpus.open(url, create=True)


def test_a_servers_locale_does_not_order_files(postgresql_server, write):
    url = database_with(postgresql_server, "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
    tiers = {"utterance": [(0, 1, "so")]}
    pair = write("a.TextGrid", textgrid(tiers)), write("a.eaf", eaf(tiers))
    ordcorpus.open(url, create=True).add(pair)
    with transaction(locate(url)) as database:
        [source] = listings.stored_sources(database)
    assert tuple(file.path for file in source.files) == pair


def test_a_writer_with_a_schema_of_their_own_waits_for_another(postgresql_server):
    url = database_with(postgresql_server, "")
    ordcorpus.open(url, create=True)
    with psycopg.connect(url) as connection:
        connection.execute("CREATE SCHEMA ann")
    impatient = locate(f"{url}?options=-csearch_path%3Dann,public%20-clock_timeout%3D50")
    with (
        transaction(locate(url), write=True),
        pytest.raises(StoreError, match="lock timeout"),
        transaction(impatient, write=True),
    ):
        pass


def test_more_documents_than_a_statement_has_parameters(make_corpus, target):
    make_corpus("so")
    ids = schema.documents.c.id
    with transaction(locate(target)) as database:
        for given, expected in ((range(70_000, 0, -1), [(1,)]), ([], []), ([-1, 2], [])):
            assert list(database.rows(sa.select(ids).where(among(ids, given)))) == expected


@pytest.mark.parametrize("values", [[], [None], [""], ["\ufeffa"], ["\\."]])
def test_a_lone_column_is_fetched_as_it_was_stored(corpus, target, values):
    with transaction(locate(target), write=True) as database:
        database.insert(schema.importers, [{"id": "a", "definition": v} for v in values])
        fetched = database.fetch(sa.select(schema.importers.c.definition))
    assert fetched["definition"].to_pylist() == values


def test_sql_gives_every_column_a_name_of_its_own(corpus):
    assert list(corpus.sql("SELECT 1 AS a, 2 AS a_2, 3 AS a")) == [{"a": 1, "a_2": 2, "a_3": 3}]


def test_the_index_has_the_fields_of_a_large_first_import(target, write, run):
    """They fill more than one of DuckDB's groups of 122,880 rows."""
    header = ",".join(["text", *(f"f{n}" for n in range(125))])
    path = write("wide.csv", "\n".join([header, *["so" + ",x" * 125] * 1000]))
    assert run("import", target, path, "--text-column", "text").exit_code == 0
    assert rows(ordcorpus.open(target).documents(), "f124") == ["x"] * 1000


def test_duckdb_draws_no_progress_bar_in_an_interactive_python(tmp_path):
    script = (
        "import ordcorpus, sys; corpus = ordcorpus.open(sys.argv[1], create=True); "
        "print(*corpus.sql(\"SELECT current_setting('enable_progress_bar') AS shown\"))"
    )
    command = [sys.executable, "-c", script, str(tmp_path / "c.ordc")]
    assert subprocess.check_output(command, text=True).strip() == "{'shown': False}"


def test_large_inserts_leave_no_empty_blocks_in_the_file(tmp_path):
    corpus, random = ordcorpus.open(tmp_path / "c.ordc", create=True), Random(1)
    with transaction(locate(tmp_path / "c.ordc"), write=True) as database:
        for _ in range(5):
            digests = [random.randbytes(8).hex() for _ in range(140_000)]
            database.insert(schema.tombstones, pa.table({"digest": digests}))
    [size] = corpus.sql("SELECT used_blocks, free_blocks FROM pragma_database_size()")
    assert size["free_blocks"] < size["used_blocks"] / 3
