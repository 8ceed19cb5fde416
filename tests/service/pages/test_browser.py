"""The workbench in Chromium, used as a linguist and an annotator would."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.support.browsing import chromium, follow, logged_in  # noqa: F401
from tests.support.serving import PASSWORD, SAMPLES, service  # noqa: F401


def test_the_manual_is_searched_offline(logged_in, service):  # noqa: F811
    with logged_in() as page:
        page.goto(service.url + page.get_by_role("link", name="Manual").get_attribute("href"))
        page.get_by_role("button", name="Search").click()
        page.get_by_placeholder("Search").fill("поскольку")
        follow(page, page.locator("a[href*='queries.html'][href$='#cql']"))
        expect(page.locator("td code").get_by_text('"потому" "что" | "поскольку"')).to_be_visible()


def test_search_listen_collocates_lines_and_download(logged_in, service):  # noqa: F811
    hits = service.corpus().search("ну")
    with logged_in() as page:
        with page.expect_navigation():
            page.keyboard.press("/")
            page.keyboard.type("ну")
            page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text(f"{len(hits)} lines")

        page.locator(".facet summary").get_by_text("document", exact=True).click()
        page.get_by_role("checkbox", name="ordS03-02").check()
        follow(page, page.locator("aside").get_by_role("button", name="Apply"))
        page.locator("td.match a").first.focus()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator(".opened .wave polygon")).to_be_visible()
        expect(page.locator(".opened .box").get_by_text("ну как ?")).to_be_visible()
        page.keyboard.press("p")
        player = page.locator("audio")
        expect(player).to_have_js_property("ended", True)
        _, line = service.corpus().where(document="ordS03-02").search("ну").kwic()
        heard = player.evaluate("audio => audio.duration")
        assert heard == pytest.approx(line["end"] - line["start"], abs=0.001)
        wave, view = page.locator(".wave .track").bounding_box(), page.locator(".timeline")
        page.mouse.move(wave["x"] + wave["width"] / 4, wave["y"] + 10)
        page.mouse.down()
        page.mouse.move(wave["x"] + wave["width"] / 2, wave["y"] + 10)
        with page.expect_request("**/sound?*") as dragged:
            page.mouse.up()
        first, last = (float(view.get_attribute(f"data-{edge}")) for edge in ("from", "to"))
        asked = dict(parse_qsl(urlsplit(dragged.value.url).query))
        assert [float(asked["start"]), float(asked["end"])] == pytest.approx(
            [first + (last - first) / 4, first + (last - first) / 2], abs=0.02
        )
        page.get_by_role("link", name="Zoom in").click()
        expect(page.locator(".opened .box").get_by_text("вот //")).to_have_count(0)
        page.keyboard.press("Escape")
        expect(page.locator(".opened")).to_have_count(0)

        follow(page, page.get_by_title("Remove this condition"))
        follow(page, page.get_by_role("link", name="Collocates", exact=True))
        page.locator(".plot img").scroll_into_view_if_needed()
        expect(page.locator(".plot img")).not_to_have_js_property("naturalWidth", 0)
        [best] = hits.collocates(limit=1)
        expect(page.locator("td.name").first).to_have_text(best["collocate"])
        follow(page, page.locator("a.count").first)
        expect(page.locator(".line")).to_have_count(best["frequency"])

        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Excel workbook").click()
        with download.value.path().open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        (heading, *rows), provenance = (
            workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in ("result", "provenance")
        )
        assert len(rows) == best["frequency"]
        assert all(best["collocate"] in row[heading.index("match")] for row in rows)
        assert ["query", "ну"] in provenance


def test_upload_findings_tier_and_import_of_the_mended_copy(logged_in, service, write):  # noqa: F811
    episode = (SAMPLES / "ord" / "ordS03-02.eaf").read_text("utf-8")
    with logged_in() as page:
        follow(page, page.get_by_role("link", name="Checks"))
        chooser = page.get_by_label("Annotation files")
        chooser.set_input_files(write("эпизод.eaf", episode.replace("ну вот //", "ну вoт //", 1)))
        follow(page, page.get_by_role("button", name="Check", exact=True))
        expect(page.locator(".finding", has_text="look-alike").locator(".culprit")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="with the findings tier").click()
        copy = download.value.path().read_text("utf-8")
        assert 'TIER_ID="ordcorpus findings"' in copy

        chooser.set_input_files(write("эпизод.eaf", copy.replace("ну вoт //", "ну вот //", 1)))
        follow(page, page.get_by_role("button", name="Check and import"))
        expect(page.locator(".success")).to_contain_text("эпизод.eaf: unchanged")
        expect(page.locator(".success")).to_contain_text("ordS03-02 is at version 1")


def test_a_clash_is_settled_by_a_button_and_a_reload_changes_nothing(logged_in, service, write):  # noqa: F811
    episode, corpus = (SAMPLES / "ord" / "ordS01-01.eaf").read_text("utf-8"), service.corpus()

    def colleague_uploads(word, **answers):
        files = {"file": ("ordS01-01.eaf", episode.replace("каша", word))}
        assert service.client().post("/api/speech/import", files=files, data=answers).is_success

    colleague_uploads("манка")
    with logged_in() as page:
        follow(page, page.get_by_role("link", name="Checks"))
        mine = write("ordS01-01 (1).eaf", episode.replace("каша", "гречка"))
        page.get_by_label("Annotation files").set_input_files(mine)
        follow(page, page.get_by_role("button", name="Check and import"))
        expect(page.locator("#upload tbody tr").first).to_contain_text("манка")
        expect(page.locator("#upload tbody tr").first).to_contain_text("гречка")
        follow(page, page.get_by_role("button", name="Take my side"))
        expect(page.locator(".success")).to_contain_text("ordS01-01 is at version 3")
        assert len(corpus.search("гречка")) and not len(corpus.search("манка"))

        colleague_uploads("овсянка", replace="true")
        page.reload()
        expect(page.locator("#upload")).to_contain_text("was imported once")
        follow(page, page.get_by_role("link", name="The history of ordS01-01"))
        expect(page.locator(".data tbody tr")).to_have_count(4)
    assert len(corpus.search("овсянка")) and not len(corpus.search("гречка"))
    assert corpus.restore("ordS01-01", 1).ok


def test_a_result_leads_to_its_fit_and_a_report_to_its_page(logged_in, service):  # noqa: F811
    with logged_in() as page:
        follow(page, page.get_by_role("link", name="All analyses"))
        page.get_by_label("Find an analysis").fill("word lengths")
        expect(page.get_by_role("link", name="Timing")).to_be_hidden()
        follow(page, page.locator(".tiles").get_by_text("Word lengths", exact=True))
        follow(page, page.get_by_role("button", name="Run"))
        page.get_by_role("link", name="Fit a model").click()
        page.get_by_label("Model", exact=True).fill("singh-poisson")
        follow(page, page.get_by_role("button", name="Fit", exact=True))
        expect(page.get_by_role("cell", name="singh-poisson")).to_be_visible()

        page.goto(f"{service.url}/corpus/speech/analyses/quality?run=yes")
        page.goto(service.url + page.get_by_role("link", name="Report page").get_attribute("href"))
        expect(page.locator("body")).to_contain_text("ordS03-02")


def test_a_long_wait_says_so_and_can_be_stopped(logged_in, service):  # noqa: F811
    with logged_in() as page:
        page.goto(f"{service.url}/corpus/speech/search?query=ну")
        page.route("**/context?*", lambda _: None)
        page.locator("td.match a").first.click()
        expect(page.get_by_role("status")).to_contain_text("Still working")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("td.match a").first).to_have_attribute("aria-expanded", "false")
