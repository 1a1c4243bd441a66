"""The browsers in which the page is tested. Each is started once."""

import subprocess

import pytest

import made_up
import support


@pytest.fixture(scope="session", params=["Chromium", "Firefox"])
def tab(request, tmp_path_factory):
    support.need_posix("the browsers are driven through inherited file descriptors and process groups")
    import browser

    kind = getattr(browser, request.param)
    started = kind(support.need(kind.PROGRAM), tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def watched(tab):
    """Whatever a test does, the page may neither fail nor ask for anything."""
    tab.complaints()
    yield tab
    assert tab.complaints() == []


@pytest.fixture
def show(watched, tmp_path):
    """Open the page of some rows."""

    def open_page(rows, findings=lambda: (), route="", **timeline):
        made_up.write_timeline(tmp_path, rows, **timeline)
        made_up.write_page(tmp_path, findings())
        return watched.open(tmp_path / "report.html", route)

    return open_page


@pytest.fixture
def printed(tab, tmp_path):
    """The text of each page of the PDF, without spaces, since a line may break anywhere."""

    def print_pages(summary=True):
        if summary:
            tab.run("window.print = () => {}")
            tab.click("#print")
        (tmp_path / "report.pdf").write_bytes(tab.pdf())
        text = subprocess.check_output([support.need("pdftotext"), "-raw", str(tmp_path / "report.pdf"), "-"])
        return ["".join(page.split()) for page in text.decode("utf-8").split("\f")]

    return print_pages
