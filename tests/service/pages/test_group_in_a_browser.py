"""What a group does in Chromium without the terminal: from an empty service to coded lines."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsing import chromium, follow, log_in, logged_in, opened  # noqa: F401
from tests.support.helpers import rows
from tests.support.serving import SAMPLES, service, serving  # noqa: F401

# ruff: noqa: F811

VIEWS = [
    *("", "documents", "documents?show=progress", "checks", "analyses", "add", "people", "search"),
    *(f"document?document=ordS03-02&show={part}" for part in ("", "history", "correct", "remove")),
    *("search?query=ну&coding=use&values=a,b&column=pos&b.0.value=ну", "search?query=[lema=1]"),
    *("search?query=чай&interlinear=auto", "search?query=ну&turns=1", "collocates?query=ну"),
    *("frequencies?per=gender", "keywords?where=gender=F", "entry?expressions=я"),
    *("context?document=ordS03-02&start=1&end=2", "analyses/word-lengths?run=yes"),
]


def test_one_user_starts_from_nothing(chromium, tmp_path):
    files = [*(SAMPLES / "ord").glob("ordS03*"), SAMPLES / "ord" / "speakers.csv"]
    with serving(folder=tmp_path) as running, opened(chromium, running.url) as page:
        page.goto(f"{running.url}/login?token={running.settings.token}")
        page.get_by_label("Name").fill("Моя речь")
        follow(page, page.get_by_role("button", name="Create"))
        page.get_by_label("Files to add").set_input_files(files)
        expect(page.locator("#review tr", has_text="Frase").first).to_contain_text("speech")
        expect(page.get_by_label("speakers.csv has")).to_have_value("speakers")
        assert len(running.corpus("Моя-речь").documents()) == 0
        page.get_by_label("Read as").select_option("ord")
        page.get_by_role("button", name="Import", exact=True).dblclick()
        expect(page.locator("#imported")).to_contain_text("The import is done")
        follow(page, page.get_by_role("link", name="Its documents"))
        follow(page, page.get_by_role("link", name="ordS03-02"))
        page.locator(".line").first.get_by_role("link", name="Play").click()
        expect(page.locator("audio")).to_have_js_property("ended", True)
        page.locator(".line td").nth(2).click()
        expect(page.get_by_alt_text("Spectrogram")).not_to_have_js_property("naturalWidth", 0)
        assert len(running.corpus("Моя-речь").where(gender="F").documents()) == 2


def test_an_invited_user_codes_lines_by_keyboard(logged_in, chromium, service):
    with logged_in(user="administer") as page:
        follow(page, page.get_by_role("link", name="People"))
        page.get_by_label("User name").fill("Вера")
        page.get_by_label("Role", exact=True).select_option("annotate")
        follow(page, page.get_by_role("button", name="Invite"))
        link = page.get_by_label("The link").input_value()
    with opened(chromium, service.url) as page:
        page.goto(link)
        page.get_by_label("New password").fill("a long secret")
        page.get_by_label("The same again").fill("a long secret")
        follow(page, page.get_by_role("button", name="Set it"))
        page.goto(f"{service.url}/corpus/speech/search?query=вот&in.document=ordS03-02")
        page.get_by_text("Code the lines").click()
        page.get_by_label("Name of the codes").fill("Use")
        page.get_by_label("Usual codes").fill("filler, deictic")
        follow(page, page.get_by_role("button", name="Start coding"))
        expect(page.get_by_label("Code of line 1")).to_be_focused()
        with page.expect_request("**/sound?*"):
            page.keyboard.press("2")
        page.keyboard.type("my own")
        page.keyboard.press("Enter")
        expect(page.locator("#saved")).to_have_text("Saved.")
    assert sorted(rows(service.corpus().codes(), "tier", "value", "coder")) == [
        ("use", "deictic", "вера"),
        ("use", "my own", "вера"),
    ]


def test_the_builder_finds_overlapping_questions(logged_in, service):
    expected = service.corpus().search('<s type="interrogative"/> overlapping other <turn/>')
    with logged_in() as page:
        follow(page, page.get_by_role("link", name="Search", exact=True))
        page.get_by_text("Build a query").click()
        page.get_by_label("What to find").select_option("sentences")
        page.get_by_label("Word 1", exact=True).fill("?")
        page.get_by_label("while another speaker talks").check()
        cql = r'<s/> containing [lc="\?"] overlapping other <turn/>'
        expect(page.locator("#built")).to_have_text(cql)
        follow(page, page.get_by_role("button", name="Search for this"))
        expect(page.locator("#total")).to_have_text(f"{len(expected)} lines")
        expect(page.get_by_label("Words or CQL")).to_have_value(cql)
        expect(page.get_by_text("Help with queries")).to_be_visible()


def test_back_shows_no_stale_tick_and_nothing_after_logging_out(logged_in, service):
    with logged_in() as page:
        page.goto(f"{service.url}/corpus/speech/search?query=ну")
        tick = page.locator("[name='in.speaker.gender'][value=F]")
        tick.check()
        follow(page, page.locator("aside").get_by_role("button", name="Apply"))
        page.go_back()
        expect(tick).not_to_be_checked()
        follow(page, page.get_by_role("button", name="Log out"))
        page.go_back()
        expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_an_upload_after_the_log_in_has_ended_says_so(logged_in, service):
    with logged_in() as page:
        follow(page, page.get_by_role("link", name="Checks"))
        page.get_by_label("Annotation files").set_input_files(SAMPLES / "ord" / "ordS03-02.eaf")
        page.context.clear_cookies()
        follow(page, page.get_by_role("button", name="Check and import"))
        expect(page.get_by_role("alert")).to_contain_text("nothing was sent or changed")
        log_in(page, "annotate")
        expect(page.get_by_label("Annotation files")).to_be_visible()


def test_a_phone_shows_whole_names_and_plays_at_a_touch(logged_in, service):
    with logged_in(width=360, has_touch=True) as page:
        page.goto(f"{service.url}/corpus/speech/context?document=ordS03-02&start=1&end=2")
        is_cut = (
            "name => name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight"
        )
        names = page.locator(".lane > span").all()
        assert len(names) > 8 and not any(name.evaluate(is_cut) for name in names)
        wave = page.locator(".wave .track").bounding_box()
        with page.expect_request("**/sound?*"):
            page.touchscreen.tap(200, wave["y"] + 20)


@pytest.mark.parametrize("width", [360, 1280])
def test_every_page_fits_its_screen_and_passes_axe(logged_in, service, width):
    faults = {}
    with logged_in(width=width, user="administer") as page:
        for path in [*(f"/corpus/speech/{view}" for view in VIEWS), "/account", "/login"]:
            page.goto(service.url + path)
            found = Axe().run(page).response["violations"]
            faults[path] = [(fault["id"], fault["nodes"][0]["html"][:150]) for fault in found]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults[path].append("too wide")
    assert {path: found for path, found in faults.items() if found} == {}


def test_the_results_are_two_keys_away_and_come_into_a_phone_s_view(logged_in, service):
    with logged_in(width=360) as page:
        page.goto(f"{service.url}/corpus/speech/frequencies")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#results")).to_be_focused()
        page.get_by_label("Words or CQL").fill("ну")
        follow(page, page.get_by_role("button", name="Show"))
        expect(page.locator("#total")).to_have_text("1 row")
        assert page.evaluate("scrollY") > 0
        page.get_by_role("button", name="Show").click()
        page.wait_for_timeout(1500)
        expect(page.locator("#working")).to_be_hidden()


def test_a_phone_keeps_glossed_words_side_by_side_and_labels_in_sight(logged_in, service):
    with logged_in(width=360) as page:
        page.goto(f"{service.url}/corpus/speech/search?query=чай&interlinear=auto")
        assert page.locator(".figures .line").first.bounding_box()["height"] < 200
        page.goto(f"{service.url}/corpus/speech/context?document=ordS03-02&start=1&end=2")
        label = page.locator(".box > span", has_text="чай с внучкой")
        label.evaluate("label => scrollBy(0, label.getBoundingClientRect().top - 100)")
        for place in (0, 1000):
            page.get_by_label("Timeline").evaluate("(box, x) => { box.scrollLeft = x }", place)
            expect(label).to_be_in_viewport(ratio=0.9)


def test_analyses_are_found_by_what_they_are_for(logged_in, service):
    with logged_in() as page:
        page.goto(f"{service.url}/corpus/speech/analyses")
        for words, title in [("trend", "Count hits"), ("zipf", "Vocabulary"), ("pause", "Timing")]:
            page.get_by_label("Find an analysis").fill(words)
            expect(page.locator(".tiles b").get_by_text(title, exact=True)).to_be_visible()
