"""The service builds the manual when it is first asked for, and serves nothing beside it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.serving import service  # noqa: F401

# ruff: noqa: F811

pytestmark = pytest.mark.slow


def test_readers_who_come_at_once_all_get_the_manual(service):
    types = {"": "text/html", "search.json": "application/json", "icon.svg": "image/svg+xml"}
    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda page: service.client().get(f"/manual/{page}"), types))
    assert [answer.headers["Content-Type"].split(";")[0] for answer in answers] == [*types.values()]
    assert "<h1" in answers[0].text and "The ordcorpus manual" in answers[0].text
    assert "default-src 'self'" in answers[0].headers["Content-Security-Policy"]


@pytest.mark.parametrize("page", ["absent.html", "assets", "..%2Fmanual%2Findex.html", "%00"])
def test_any_other_address_is_not_found(service, page):
    assert service.client().get(f"/manual/{page}").status_code == 404
