"""The workbench's pages, as a browser without scripts gets them."""

import base64
import csv
import io
import json
import zipfile
from contextlib import closing

import numpy as np
import pytest
import soundfile
from lxml import html

import ordcorpus
from ordcorpus.model.document import Annotation, Document, Tier
from ordcorpus.service.pages.catalogue import offers
from ordcorpus.service.pages.timeline import TimelineItem, View, side_by_side, tiers_of
from tests.support.serving import SAMPLES, service, serving  # noqa: F401

HOME = "/corpus/speech/"
EPISODE = (SAMPLES / "ord" / "ordS03-02.eaf").read_text("utf-8")
LATIN_O = EPISODE.replace("ну вот //", "ну вoт //", 1)
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def browser(service):  # noqa: F811
    with closing(service.browser()) as client:
        yield client


def page(client, url, status=200, **parameters):
    url = url if url.startswith("/") else HOME + url
    return parsed(client.get(url, params=parameters or None, follow_redirects=True), status)


def parsed(response, status=200):
    assert response.status_code == status, response.text[-2000:]
    return html.fromstring(response.text)


def texts(tree, path):
    return [" ".join(element.text_content().split()) for element in tree.xpath(path)]


def link(tree, text):
    return tree.xpath("//a[normalize-space()=$text]/@href", text=text)[0]


def upload(client, text, name="ordS03-02.eaf", to="checks", status=200, **fields):
    files = {"file": (name, text.encode())}
    return parsed(client.post(HOME + to, files=files, data=fields), status)


def test_the_overview_has_the_sizes_and_only_examples_that_find_something(service, browser):  # noqa: F811
    overview = page(browser, HOME)
    sizes = dict(
        zip(*(texts(overview, f"//*[@class='sizes']//{t}") for t in ("dt", "dd")), strict=True)
    )
    assert sizes["documents"] == "8"
    queries = texts(overview, "//*[@class='examples']//a")
    assert len(queries) >= 5
    assert all(len(service.corpus().search(query)) for query in queries)


def test_pages_of_a_sorted_concordance_follow_each_other(service, browser):  # noqa: F811
    first = page(browser, "search", query="ну", sort="right", context=2)
    second = page(browser, link(first, "Next"))
    shown = [text for own in (first, second) for text in texts(own, "//td[@class='right']")]
    expected = service.corpus().search("ну").kwic(sort="right", context=2)
    assert shown == [row["right"] for row in expected]
    beyond = page(browser, "search", query="ну", page=99)
    assert texts(beyond, "//*[@class='pager']/*[1]") == [f"Lines 51–{len(shown)} of {len(shown)}"]


def test_ticked_values_are_alternatives_and_show_their_sizes(service, browser):  # noqa: F811
    found = page(browser, "search", query="ну", **{"in.speaker": ["S01", "M1"]})
    hits = service.corpus().where("speaker=S01|M1").search("ну")
    assert texts(found, "//*[@id='total']") == [f"{len(hits)} lines"]
    assert found.xpath("//input[@checked]/@value") == ["M1", "S01"]
    words = sum(row["frequency"] for row in service.corpus().where(speaker="M1").freq())
    assert texts(found, "//label[input/@value='M1']/small") == [f"{words} words"]


def test_a_wrong_query_is_marked_under_its_box(browser):
    wrong = page(browser, "search", 400, query='"ну" [lema="знать"]')
    assert texts(wrong, "//form//*[@role='alert']//mark") == ["lema"]
    assert wrong.xpath("//*[@id='query']/@value") == ['"ну" [lema="знать"]']


@pytest.mark.parametrize(
    ("view", "parameters", "status", "said"),
    [
        ("search", {"query": "абырвалг"}, 200, "The corpus has no word"),
        ("collocates", {"query": "абырвалг"}, 200, "The query has no hits"),
        ("entry", {"expressions": "абырвалг"}, 200, "No hits"),
        ("keywords", {}, 200, "Choose a subcorpus"),
        ("search", {"query": "ну", "page": "0"}, 400, "whole number of 1 or more"),
        ("frequencies", {"where": "colour=red"}, 400, "Unknown field"),
        ("keywords", {"where": "gender=F", "reference": "list.csv"}, 400, "Unknown option"),
        ("analyses/sql", {"statement": "SELECT 1"}, 404, "no page"),
        ("context", {"document": "gone"}, 400, "no document"),
        ("context", {"document": "ordS03-02", "start": "nan"}, 400, "number of seconds"),
        ("sound", {"document": "ordS03-02", "start": 90, "end": 91}, 400, "outside the recording"),
        ("sound", {"document": "ordS01-01", "start": 1, "end": 2}, 400, "no recording"),
    ],
)
def test_empty_and_wrong_views_explain_themselves(browser, view, parameters, status, said):
    assert said in page(browser, view, status, **parameters).text_content()


def test_a_line_opens_its_tiers_and_plays_exactly_its_frames(service, browser):  # noqa: F811
    [line] = service.corpus().where(document="ordS03-02").search("пирог").kwic()
    lines = page(browser, "search", query="пирог", where="document=ordS03-02")
    context = page(browser, link(lines, "пирог"))
    assert texts(context, "//mark") == ["пирог"]
    assert "пирог" in texts(context, "//*[span='Words']//a")
    assert "а пирог ?" in texts(context, "//*[span='Frase']//a")
    assert texts(context, "//*[span='Phones']//a")
    clip, _ = soundfile.read(io.BytesIO(browser.get(link(context, "▶ Play the hit")).content))
    whole, rate = soundfile.read(SAMPLES / "ord" / "ordS03-02.wav")
    assert np.array_equal(clip, whole[round(line["start"] * rate) : round(line["end"] * rate)])

    with service.client("read") as reader:
        silent = page(reader, link(lines, "пирог"))
    assert context.xpath("//polygon")
    assert not silent.xpath("//polygon | //*[@data-play]")
    assert "пирог" in texts(silent, "//*[span='Words']//*[contains(@class, 'box')]")


def test_boxes_lie_at_their_times_and_unaligned_parts_share_their_parent():
    parts = side_by_side(
        [TimelineItem(text, 1, 4, False) for text in "abc"] + [TimelineItem("d", 4, 9, True)]
    )
    [(_, boxes)] = View(1, 5).lanes([("tier", [TimelineItem("early", 0, 1, True), *parts])])
    assert [(box.item.value, box.left, box.width, box.item.heard) for box in boxes] == [
        ("a", 0, 25, (1, 4)),
        ("b", 25, 25, (1, 4)),
        ("c", 50, 25, (1, 4)),
        ("d", 75, 25, (4, 9)),
    ]


def test_morphemes_are_drawn_under_their_own_word():
    phrase = Annotation("mirak tolu", 0, 4)
    words = [Annotation(word, 0, 4, "inherited", parent=phrase) for word in ("mira-k", "tolu")]
    parts = zip(("mira", "k", "tolu"), (words[0], *words), strict=True)
    morphemes = [Annotation(part, 0, 4, "inherited", parent=word) for part, word in parts]
    tiers = [Tier("", annotations=on_tier) for on_tier in (morphemes, words, [phrase])]
    _, items = tiers_of(Document(tiers))[0]
    assert [(item.start, item.end) for item in items] == [(0, 1), (1, 2), (2, 4)]
    assert {item.heard for item in items} == {(0, 4)}


def test_a_download_has_all_rows_and_their_provenance(service, browser):  # noqa: F811
    listed = page(browser, "frequencies", page=2, **{"in.speaker.gender": "F"})
    with zipfile.ZipFile(io.BytesIO(browser.get(link(listed, "CSV, zipped")).content)) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("result.csv").decode("utf-8-sig"))))
        provenance = json.loads(archive.read("provenance.json"))
    expected = service.corpus().where(gender="F").freq()
    assert [(r["item"], int(r["frequency"])) for r in rows] == [
        (r["item"], r["frequency"]) for r in expected
    ]
    assert (provenance["corpus"], provenance["where"]) == ("speech", ["speaker.gender=F"])
    [row] = listed.xpath("//tbody/tr[1]")
    behind = browser.get(link(page(browser, row.xpath(".//a/@href")[0]), "JSON")).json()
    assert [line["match"].lower() for line in behind["rows"]] == [rows[50]["item"]] * int(
        rows[50]["frequency"]
    )
    assert rows[50]["item"] in behind["provenance"]["steps"][0]


def test_every_analysis_and_study_has_a_form_with_its_options_and_no_others(browser):
    catalogue = page(browser, "analyses").xpath("//*[@class='tiles']//a/@href")
    assert catalogue == [HOME + view for view in offers()]
    for view, offer in offers().items():
        names = set(page(browser, view).xpath("//form[@id='ask']//*[not(@form)]/@name"))
        own = {n for n in names - {"run", "query", "pasted"} if not n.startswith("hits.")}
        # Keywords' two sides are links over the list.
        assert own == {parameter.name for parameter in offer.parameters} - {"negative"}, view


def test_a_study_and_its_side_table_are_the_library_s(service, browser):  # noqa: F811
    marks, expected = (
        page(browser, "studies/ord-marks", run="yes"),
        service.corpus().run("ord-marks"),
    )
    assert texts(marks, "//tbody//td[2]") == expected.table["mark"].to_pylist()
    assert marks.xpath("//figure/img/@src")[0].startswith("data:image/svg+xml")
    side = page(browser, marks.xpath("//*[@class='subtabs']/a/@href")[1])
    assert texts(side, "//tbody//td[1]") == next(iter(expected.tables.values()))[0].to_pylist()


def test_a_study_without_a_query_of_its_own_takes_the_user_s(service, browser):  # noqa: F811
    asked = {"query": "ну", "per": "age", "model": "linear"}
    fitted = page(browser, "studies/change-curve", **asked)
    expected = service.corpus().run("change-curve", **asked)
    download = browser.get(link(fitted, "JSON")).json()
    assert download["provenance"]["query"] == "ну"
    assert download["rows"] == [pytest.approx(row) for row in expected]


def test_a_fit_takes_all_of_a_result_and_not_the_page_in_view(service, browser):  # noqa: F811
    [form] = page(browser, "frequencies").xpath("//*[contains(@class, 'fitting')]/form")
    fields = dict(form.form_values()) | {"fit.model": "zipf-mandelbrot"}
    fitted = page(browser, form.action, **fields)
    row = dict(zip(texts(fitted, "//td[1]"), texts(fitted, "//td[2]"), strict=True))
    assert int(row["N"].replace(",", "")) == sum(
        own["frequency"] for own in service.corpus().freq()
    )


def test_cells_pasted_from_excel_are_fitted(browser):
    cells = "x\ty\r\n1\t3,5\r\n2\t5,5\r\n3\t7,5\r\n4\t9,5\r\n\r\n"
    fitted = page(browser, "analyses/fit", run="yes", model="linear", pasted=cells)
    parameters = texts(fitted, "//td[2]")[1:3]
    assert sorted(float(text.split()[0]) for text in parameters) == [1.5, 2]
    assert "pasted table" in fitted.text_content()


def test_an_upload_s_findings_are_on_the_timeline_and_in_a_tier(browser):
    checked = upload(browser, LATIN_O)
    [finding] = checked.xpath("//article[.//b='look-alike']")
    assert texts(finding, ".//*[contains(@class, 'culprit')]") == ["ну вoт //"]
    [copy] = checked.xpath("//a[@download='ordS03-02.eaf']/@href")
    copied = base64.b64decode(copy.partition(",")[2]).decode()
    assert "look-alike" in copied.partition('TIER_ID="ordcorpus findings"')[2]
    assert "unreadable" in texts(upload(browser, "<ANNOTATION_DOCUMENT"), "//article//b")
    assert "only transcripts" in upload(browser, "text", "a.txt", status=400).text_content()


def test_only_a_file_without_errors_is_imported_unasked(service):  # noqa: F811
    def hits():
        return len(service.corpus().where(document="new").search("[]"))

    with service.client("annotate") as annotator, service.client("listen") as listener:
        assert not page(listener, "checks").xpath("//*[@formaction]")
        upload(listener, EPISODE, "new.eaf", "checks/import", 403)
        refused = upload(annotator, LATIN_O, "new.eaf", "checks/import", new="true")
        assert "Nothing was imported" in refused.text_content()
        assert not hits()
        taken = upload(annotator, EPISODE, "new.eaf", "checks/import", new="true")
    assert "new.eaf: imported" in taken.text_content()
    assert hits()
    service.corpus().remove("new", force=True)


def test_users_text_stays_text_and_no_page_shows_a_path(tmp_path):
    name = "a&b='<i>"
    (tmp_path / "doc.vrt").write_text(
        '<text id="a&amp;b=\'&lt;i&gt;" kind="&lt;i&gt;">\n'
        + f"word\n{MARKUP.replace('<', '&lt;')}\n" * 3
        + '</text>\n<text id="other" kind="plain">\nword\n</text>\n'
    )
    assert ordcorpus.open(tmp_path / "odd.ordc", create=True).add(tmp_path / "doc.vrt").ok
    views = {
        "": {},
        "search": {"query": "word"},
        "frequencies": {"all_tokens": "true", "by": "word"},
        "context": {"document": name},
        "analyses/info": {},
        "collocates": {"query": "word", "all_tokens": "true", "where": f"document!=a{MARKUP}"},
    }
    with serving(tmp_path / "odd.ordc") as running, running.client() as client:
        for view, parameters in views.items():
            shown = page(client, f"/corpus/odd/{view}", **parameters)
            assert not shown.xpath("//i | //*[@onerror] | //script[not(@src)]")
            assert str(tmp_path) not in html.tostring(shown, encoding="unicode")
            assert view in ("", "analyses/info") or MARKUP in shown.text_content()
