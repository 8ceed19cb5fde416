"""Documents' pages, sorted tables, codes, and what the tabs carry along."""

import random
import textwrap

import numpy as np
import pyarrow as pa
import pytest
from lxml import html

import ordcorpus
from ordcorpus.analyses.acoustics.spectrogram import pitch, spectrogram
from ordcorpus.service.pages.tables import shown
from ordcorpus.service.pages.timeline import TimelineItem, View
from tests.support.helpers import eaf, rows
from tests.support.paths import ROOT
from tests.support.serving import SAMPLES, service, serving  # noqa: F401

# ruff: noqa: F811


def page(client, address):
    answer = client.get(address if address.startswith("/") else f"/corpus/speech/{address}")
    assert answer.status_code in (200, 400), answer.text
    return html.fromstring(answer.text)


def texts(tree, path):
    return [" ".join(element.text_content().split()) for element in tree.xpath(path)]


def link(tree, text):
    return tree.xpath(f'//a[normalize-space()="{text}"]/@href')[0]


def test_a_heading_sorts_all_rows_and_each_keeps_its_lines(service):
    client = service.browser("read")
    by_item = page(client, link(page(client, "frequencies"), "Item"))
    expected = sorted(rows(service.corpus().freq(), "item", "frequency"))[:50]
    assert texts(by_item, "//td[@class='name']") == [item for item, _ in expected]
    for place in (3, 40):
        lines = page(client, by_item.xpath("//a[@class='count']/@href")[place])
        assert texts(lines, "//*[@id='total']")[0].startswith(f"{expected[place][1]} line")


@pytest.mark.parametrize("sides", ["where=gender=F", "where=gender=F&against=age>30&negative=true"])
def test_a_keyword_has_lines_on_both_sides(service, sides):
    client = service.browser("read")
    for row in page(client, f"keywords?{sides}").xpath("//tbody/tr")[:6]:
        cells = texts(row, "td")
        assert cells[1] == ("reference" if "negative" in sides else "target")
        counts = row.xpath(".//a[@class='count']")
        assert [count.text for count in counts] == [n for n in (cells[2], cells[4]) if n != "0"]
        for count in counts:
            assert len(page(client, count.get("href")).find_class("line")) == min(
                int(count.text), 50
            )


def test_the_tabs_carry_the_word_and_the_query(service):
    client = service.browser("read")
    nouns = page(client, "frequencies?by=lemma&pos=NOUN")
    expected = rows(service.corpus().search('[pos="NOUN"]').freq(by="lemma", limit=50), "item")
    assert texts(nouns, "//td[@class='name']") == expected
    entry = page(client, link(page(client, link(nouns, expected[2])), "Dictionary"))
    assert entry.get_element_by_id("query").value == expected[2]
    lines = page(client, link(entry, "Search"))
    document = page(
        client,
        link(page(client, lines.xpath("//td[@class='match']/a/@href")[0]), "The whole document"),
    )
    keywords = page(client, link(document, "Keywords"))
    assert (
        page(client, link(keywords, "Collocates")).get_element_by_id("query").value == expected[2]
    )


def test_every_group_has_its_list_in_view(service):
    lists = page(service.browser("read"), "frequencies?per=document").xpath(
        "//*[@class='groups']/*"
    )
    names = rows(service.corpus().documents(), "document")
    assert [texts(one, "h3")[0] for one in lists] == names
    top = rows(service.corpus().where(document=names[-1]).freq(limit=10), "item")
    assert texts(lists[-1], ".//td[@class='name']") == top


def test_a_version_is_restored_unless_a_later_one_was_not_seen(service):
    client, episode = (
        service.browser("annotate"),
        (SAMPLES / "ord" / "ordS01-01.eaf").read_text("utf-8"),
    )
    files = {"file": ("ordS01-01.eaf", episode.replace("каша", "манка"))}
    twice = [client.post("/corpus/speech/checks/import", files=files).text for _ in range(2)]
    assert all("ordS01-01.eaf: replaced" in text for text in twice)
    history = page(client, "document?document=ordS01-01&show=history")
    assert "манка" in page(client, link(history, "What it changed")).text_content()
    for seen, status in ((1, 400), (2, 303), (2, 400)):
        form = {"document": "ordS01-01", "version": 1, "current": seen}
        assert client.post("/corpus/speech/document/restore", data=form).status_code == status
    assert rows(service.corpus().history("ordS01-01"), "action") == [
        "imported",
        "replaced",
        "restored",
    ]


def test_a_findings_copy_comes_back_as_elan_saves_it(service):
    """ELAN 7.0 opened a copy of the model-written episode, changed one label, and saved it."""
    saved = (ROOT / "tests/data/service/findings-saved-by-elan.eaf").read_bytes()
    assert b"ordcorpus findings" in saved
    answer = service.client().post("/api/speech/import", files={"file": ("fixed.eaf", saved)})
    assert answer.json()["document"] == "ordS03-02"
    changes = rows(service.corpus().diff("ordS03-02"), "tier", "before", "after")
    assert changes == [("Frase", "ну вот //", "ну так //")]
    assert service.corpus().restore("ordS03-02", 1).ok


def test_a_coder_sees_and_takes_back_only_their_own_codes(service):
    view = "search?query=чай&coding=sense"

    def shown(client):
        return page(client, view).xpath("//input[@data-code]/@value")

    ann, bob = service.browser("annotate"), service.browser("administer")
    first, second, *_ = ids = page(ann, view).xpath("//input/@data-code")
    blank = [""] * (len(ids) - 2)
    ann.post("/corpus/speech/codes", data={"column": "sense", f"code.{first}": "=drink"})
    assert (shown(ann), shown(bob)) == (["=drink", "", *blank], ["", "", *blank])
    bob.post(
        "/corpus/speech/codes",
        data={"column": "sense", f"code.{first}": "meal", f"code.{second}": "x"},
    )
    bob.post("/corpus/speech/codes", data={"column": "sense", f"code.{second}": ""})
    assert (shown(ann), shown(bob)) == (["=drink", "", *blank], ["meal", "", *blank])
    assert shown(service.browser("listen")) == []
    around = page(ann, 'search?query=[] "чай"%25c&coding=sense').xpath("//input[@data-code]/@value")
    assert set(around) == {""}
    for query in ("<Events/>", "<Morphems/>", "<s/>", '"ну" @[]'):
        view = f"search?query={query}&coding=kind of it"
        hit = page(ann, view).xpath("//input/@data-code")[1]
        ann.post("/corpus/speech/codes", data={"column": "kind of it", f"code.{hit}": query})
        assert shown(ann)[:3] == ["", query, ""]
    for form in ({"column": "lemma", f"code.{first}": "a"}, {"column": "sense", "code.d9": "a"}):
        assert ann.post("/corpus/speech/codes", data=form).status_code == 400


def test_a_text_is_shown_whole_in_its_paragraphs_with_its_trees(tmp_path, write):
    chance = random.Random(0)
    paragraphs = [
        " ".join(f"So w{p}x{s} goes {'on ' * chance.randint(1, 30)}here." for s in range(5))
        for p in range(70)
    ]
    tree = "1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tpurr\tpurr\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    files = (
        write("novel.txt", "\n\n".join(map(textwrap.fill, paragraphs))),
        write("tree.conllu", tree),
    )
    ordcorpus.open(tmp_path / "speech.ordc", create=True).add(files)
    with serving(tmp_path / "speech.ordc") as running:
        client = running.browser()
        pages = [page(client, f"document?document=novel&page={number}") for number in (1, 2, 3)]
        shown = [text for one in pages for text in texts(one, "//*[contains(@class, 'prose')]/p")]
        assert " ".join(shown) == " ".join(" ".join(paragraphs).split())
        assert 70 <= len(shown) <= 72
        drawn = page(client, "context?document=tree&position=1").xpath("//svg[@class='tree']")[0]
        assert texts(drawn, "text") == ["nsubj", "root", "Cats", "NOUN", "purr", "VERB"]


def test_an_error_offers_what_the_form_can_do(service):
    client = service.browser("read")
    advice = {
        "<P words/>": 'Write <"P words"/>.',
        'lemma="знать"': 'Write [lemma="знать"].',
        "[word=ну]": 'Write "ну".',
    }
    for query, expected in advice.items():
        assert texts(page(client, f"search?query={query}"), "//*[@role='alert']/p")[-1] == expected
    assert "no word 'tis" in page(client, "search?query='tis don't").text_content()
    assert 'Did you mean "NOUN"?' in page(client, 'search?query=[pos="NOUNS"]').text_content()


@pytest.mark.slow
def test_each_analysis_with_defaults_gives_a_result_or_names_a_field_of_its_form(service):
    from ordcorpus.service.pages.catalogue import offers

    client = service.browser()
    for view in (view for view in offers() if view.startswith("analyses/")):
        shown = page(client, f"{view}?run=yes")
        said = " ".join(texts(shown, "//*[@role='alert']"))
        labels = {*texts(shown, "//label"), "Subcorpus"}
        assert {name.partition("”")[0] for name in said.split("“")[1:]} <= labels, view
        assert "--" not in said or "in a terminal" in said, view
        if shown.xpath("//*[@id='option-fit.model']"):
            assert shown.get_element_by_id("option-fit.model").value == "all"
            page(client, f"{view}?run=yes&then=fit&fit.model=poisson")


def test_zooming_keeps_the_hit_in_view():
    hit = TimelineItem("", 0.1, 0.3, True)
    view = View.around(hit.start, hit.end)
    for _ in range(4):
        view = view.moved(zoom=2, on=hit)
        assert view.start <= 0.2 <= view.end


def test_a_tone_lies_at_its_frequency():
    times = np.arange(16_000) / 16_000
    picture = spectrogram(np.sin(2 * np.pi * np.where(times < 0.5, 1000, 3000) * times), 16_000, 10)
    assert (40 * picture.argmax(axis=0)).tolist() == [1000] * 5 + [3000] * 5
    _, hertz = pitch(np.sin(2 * np.pi * 220 * times), 16_000)
    assert hertz == pytest.approx(220, abs=0.5) and len(hertz) > 90


def test_a_japanese_plot_needs_no_installed_font(tmp_path, write, recwarn):
    corpus = ordcorpus.open(tmp_path / "c", create=True)
    corpus.add(write("a.txt", "猫が好きです。"))
    corpus.freq().save(tmp_path / "plot.png")
    assert [str(warning.message) for warning in recwarn if "Glyph" in str(warning.message)] == []


def test_a_monologue_comes_sentence_by_sentence(tmp_path):
    lines = [(10 * n, 10 * n + 5, f"line {n} " + "and so on " * 9 + "it went.") for n in range(3)]
    (tmp_path / "talk.eaf").write_text(eaf({"Ann": lines}), "utf-8")
    assert ordcorpus.open(tmp_path / "own.ordc", create=True).add(tmp_path / "talk.eaf").ok
    with serving(tmp_path / "own.ordc") as running:
        transcript = page(running.browser(), "/corpus/own/document?document=talk")
    assert texts(transcript, "//td[@class='when']") == ["00:00:00", "00:00:10", "00:00:20"]


def test_headings_have_units_and_keep_documents_names_and_nothing_leads_to_no_lines(service):
    client = service.browser("read")
    assert "Mean (s)" in texts(page(client, "analyses/durations?tier=Phones"), "//th")
    lengths = page(client, "analyses/sentence-lengths?run=1&unit=letters")
    assert "0" in texts(lengths, "//td") and "0" not in texts(lengths, "//a[@class='count']")
    distances = pa.table({"document": ["my_tale"], "my_tale": [0.0], "per_million": [1.0]})
    assert [column.is_verbatim for column in shown(distances).columns] == [False, True, False]


def test_a_word_that_is_given_twice_is_said_to_be_and_has_one_box_for_its_code(service):
    client = service.browser("annotate")
    letters = page(client, "analyses/graphemes?query=спасибо&where=document=ordS03-02&run=1")
    [twice] = letters.xpath("//tr[td/span='с']//a[@class='count']/@href")
    lines = page(client, f"{twice}&coding=use")
    assert texts(lines, "//td[@class='match']") == ["спасибо"] * 2
    assert "once for each time" in lines.text_content()
    assert len(lines.xpath("//input[@data-code]")) == 1
