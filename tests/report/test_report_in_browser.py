import os
import shutil
from collections import Counter

import pytest
from playwright.sync_api import sync_playwright

from gbdtbots.loading.discovery import load_game
from gbdtbots.report.board_svg import seat_colour
from gbdtbots.report.page import render_report
from gbdtbots.store.data_folder import DataFolder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def reports(sticks_data, sticks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, env, data in (
        ("board", "tictactoe", sticks_data),
        ("text", sticks, sticks_data),
        ("empty", sticks, folder),
    ):
        html = render_report(DataFolder(data).open_run(load_game(env), "gbdt")).html
        (folder / f"{name}.html").write_text(html, encoding="utf-8")
    return folder


@pytest.fixture
def visit(browser, reports):
    """Fails the test if the page logs anything, opens a dialog or asks for another file."""
    page = browser.new_page()
    page.set_default_timeout(120_000)
    faults, requests = [], []
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(name):
        page.goto((reports / f"{name}.html").as_uri())
        return page

    yield open_report
    assert (faults, requests) == ([], [page.url])
    page.close()


@pytest.mark.parametrize("name", ["board", "text", "empty"])
def test_a_report_opens_offline_and_fits_a_phone(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"
    assert page.locator("figure, .drawing, .scroll, pre").evaluate_all(cut_off) == []


def test_the_charts_can_be_read_on_a_phone(visit):
    page = visit("board")
    page.set_viewport_size({"width": 360, "height": 700})
    sizes = page.locator(".drawing svg:visible text").evaluate_all(
        """all => all.map(text =>
            parseFloat(getComputedStyle(text).fontSize) * text.ownerSVGElement.getScreenCTM().a)"""
    )
    assert len(sizes) > 100 and min(sizes) >= 10.5
    cut_off = page.locator(".drawing svg:visible text").evaluate_all(
        """all => all.filter(text => {
            const [own, whole] = [text, text.ownerSVGElement].map(each => each.getBoundingClientRect());
            return own.right > whole.right + 2 || own.left < whole.left - 2;
        }).map(text => text.textContent)"""
    )
    assert cut_off == []


def test_every_figure_has_a_sentence_and_ids_of_its_own(visit):
    page = visit("board")
    captions = page.evaluate(
        "[...document.querySelectorAll('figure')].map(f => f.querySelector('figcaption').innerText)"
    )
    assert len(captions) >= 19 and all(len(caption.split()) > 8 for caption in captions)
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert [name for name, count in Counter(ids).items() if count > 1] == []
    assert page.evaluate("[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))")


def test_a_sample_game_steps_by_button_key_and_move(visit):
    game = visit("board").locator(".game").first
    moves, pieces = game.locator(".moves span"), game.locator(".board .piece")
    assert pieces.count() == moves.count() >= 5
    game.get_by_label("Start").click()
    assert pieces.count() == 0
    game.get_by_label("Forward").click()
    game.press("ArrowRight")
    assert pieces.count() == 2
    assert game.locator(".piece.new rect").get_attribute("fill") == seat_colour(1)
    moves.nth(3).click()
    game.get_by_label("Back").click()
    assert pieces.count() == 3
    assert moves.nth(2).inner_text() in game.locator(".said").inner_text()


def test_markup_in_moves_and_text_boards_stays_text(visit):
    page = visit("text")
    assert "<script>three</script>" in page.locator(".moves span").all_inner_texts()
    assert page.locator("script").count() == page.locator(".game").count() + 1
    game = page.locator(".game").first
    game.press("Home")
    assert game.locator("pre").inner_text() == "</script></pre><b>" + "|" * 21
