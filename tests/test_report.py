"""The report, in real Chromium with no network."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from made_runs import edited, put
from turntape.corpus import Corpus
from turntape.report import render

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!-- \"'><b>bold</b>"
FAILURE = "claude/2.1.266/server-error"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(need):
    need(path := shutil.which("chromium") or shutil.which("chromium-browser"), "chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a file. A script error, a refusal by the page's policy or any other request fails the test."""
    page, faults = browser.new_context(offline=True, viewport={"width": 1500, "height": 900}).new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def go(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        return page

    yield go
    page.context.close()
    assert faults == []


@pytest.fixture(scope="module")
def small(bundled, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    selectors = ["*/answer", "*/server-error", "*/spent-window", "*/sigterm"]
    path.write_text(render(bundled.select(selectors)), "utf-8")
    return path


def shown(page):
    return page.locator("td button:visible").evaluate_all("cells => cells.map(cell => cell.id)")


def test_the_command_puts_every_entry_in_one_page(bundled, turntape, tmp_path, visit):
    done = turntape("report", "--out", "site/report.html", "--json")
    entries = bundled.entries()
    assert json.loads(done.stdout) == {"out": "site/report.html", "entries": len(entries)}
    page = visit(tmp_path / "site/report.html")
    assert sorted(shown(page)) == sorted(entry.id for entry in entries)


def test_a_cell_is_labelled_and_coloured_by_verdict_and_shows_its_provenance(small, visit):
    page = visit(small)
    cells = [page.locator(f'[id="claude/2.1.266/{name}"]') for name in ("answer", "server-error", "spent-window")]
    assert [cell.inner_text().split() for cell in cells] == [
        [it, "scripted"] for it in ("ok", "provider_error", "exhausted")
    ]
    assert len({cell.evaluate("cell => getComputedStyle(cell).backgroundColor") for cell in cells}) == 3


def test_a_link_opens_an_entry_with_its_command_deciding_line_and_changes(small, visit):
    pane = visit(small, f"#{FAILURE}").locator("aside")
    expect(pane.locator("pre")).to_contain_text("claude -p 'Say hello.'")
    expect(pane.locator(".deciding")).to_contain_text('"api_error_status":500')
    expect(pane).to_contain_text("Changes since 2.1.205")
    expect(pane.locator("del", has_text='"completed"')).to_be_visible()
    expect(pane.locator("ins", has_text='"api_error"')).to_be_visible()


def test_search_and_filters_narrow_the_grid(small, visit):
    page = visit(small)
    page.get_by_label("CLI", exact=True).select_option("codex")
    page.get_by_label("verdict or exit code changed").check()
    assert shown(page) == ["codex/0.177.4/sigterm"]
    expect(page.locator("thead th:visible")).to_have_count(4)
    page.reload()
    page.get_by_label("rate_limited").check()
    page.get_by_label("Search").fill("5-HOUR claude")
    assert shown(page) == ["claude/2.1.358/spent-window"]
    page.get_by_label("Search").fill("usage_limit_reached claude/")
    expect(page.get_by_text("No entry matches.")).to_be_visible()
    page.get_by_label("in output too").check()
    expect(page.get_by_role("status")).to_contain_text("1 of")
    assert shown(page) == ["claude/2.1.358/spent-window"]


def test_it_works_by_keyboard_alone(small, visit):
    page = visit(small)
    page.keyboard.press("/")
    page.keyboard.type("claude/")
    for key in ("Enter", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("aside h2")).to_have_text(FAILURE)
    page.keyboard.press("End")
    expect(page.locator("aside h2")).to_have_text("claude/2.1.358/server-error")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()
    assert page.evaluate("document.activeElement.id") == "claude/2.1.358/server-error"


def test_captured_text_stays_text(bundled, tmp_path, visit):
    run = bundled.entry(FAILURE).run()
    hostile = edited(
        run, (b"API Error", json.dumps(HOSTILE + "\ud83d")[1:-1].encode()), stderr=HOSTILE.encode() + b"\xff"
    )
    put(tmp_path, "claude/9.0.0/hostile", run)
    put(tmp_path, "claude/9.0.1/hostile", edited(hostile, argv=(*run.argv, HOSTILE)), description=HOSTILE)
    (tmp_path / "entries/claude" / "<b>" / '"><img src=x>').mkdir(parents=True)
    (report := tmp_path / "report.html").write_text(render(Corpus(tmp_path).own()), "utf-8")
    page = visit(report, "#claude/9.0.1/hostile")
    for part in ("aside > p", ".stream summary"):
        expect(page.locator(part, has_text=HOSTILE)).to_be_visible()
    assert page.locator("img, aside b, table b").count() == 0
    assert page.title() == "turntape report"


def test_damaged_long_and_foreign_entries_do_not_spoil_the_page(bundled, tmp_path, visit):
    run = bundled.entry(FAILURE).run()
    (put(tmp_path, "claude/9.0.0/damaged", run).path / "stdout").write_text("edited")
    put(tmp_path, "claude/9.0.0/long", edited(run, stdout=b"{}\n" * 3000 + run.streams["stdout"] + b"{}\n" * 3000))
    put(tmp_path, "make/4.3/foreign", run)
    (report := tmp_path / "report.html").write_text(render(Corpus(tmp_path).own()), "utf-8")
    page = visit(report, "#claude/9.0.0/long")
    expect(page.locator(".deciding")).to_contain_text("api_error_status")
    expect(page.get_by_text("lines are left out")).to_have_count(2)
    page.get_by_role("button", name="damaged").click()
    expect(page.locator("aside")).to_contain_text("does not match its checksum")
    expect(page.get_by_role("button", name="no dialect")).to_be_visible()
