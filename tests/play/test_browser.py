"""The page in a real Chromium. Any console error or outside request fails the test that caused it."""

import os
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 180_000
DESKTOP = {"viewport": {"width": 1280, "height": 760}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
ALONE = "opponent=none&analysis=off"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path and not os.environ.get("CI"):
        pytest.skip("chromium is not installed")
    assert path, "CI needs chromium"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as launched:
        yield launched


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, site, faults):
    """Opens tabs of one window."""
    windows = []

    def open_tab(query, device=DESKTOP):
        if not windows:
            windows.append(browser.new_context(reduced_motion="reduce", **device))
            windows[0].set_default_timeout(PATIENCE_MS)
        page = windows[0].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        page.goto(f"{site}/?{query}")
        return settled(page)

    yield open_tab
    for window in windows:
        window.close()


def settled(page):
    page.locator("body[data-doing='']").wait_for()
    return page


def target(page, move):
    return page.locator(f"#board [data-move='{move}']")


def click(page, *moves):
    for move in moves:
        target(page, move).click()
        settled(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def moves_of(page):
    return page.locator("#moves .row .text").all_text_contents()


def targets_of(page):
    return page.locator("#board [data-move]").evaluate_all("all => all.map(each => each.dataset.move)")


def test_connect_four_is_played_to_the_end_by_clicking(visit):
    page = visit("game=connect_four&opponent=gbdt-best&time=20")
    expect(page.locator("#board .candidate.best")).to_have_count(1)
    expect(page.locator("#why .breakdown")).to_have_count(2)
    expect(page.locator("#value")).to_have_text(re.compile(r"[+−]?\d\.\d\d"))
    while columns := targets_of(page):
        click(page, columns[0])
    expect(page.locator("#status")).to_have_text(re.compile("wins|Draw"))
    assert page.locator("#board .shapes .piece").count() == len(moves_of(page)) >= 7


def test_quoridor_is_played_to_the_end_by_clicking(visit):
    page = visit("game=quoridor&opponent=gbdt-1&time=20&analysis=off")
    target(page, "a1h").hover()
    wall, groove = page.locator("#board .preview .bar").bounding_box(), target(page, "a1h").bounding_box()
    assert (wall["x"], wall["y"]) == pytest.approx((groove["x"], groove["y"]), abs=1)
    assert wall["width"] > 2 * groove["width"]

    click(page, "a1h")
    expect(page.locator("#near-seats")).to_contain_text("9 walls left")
    while steps := [move for move in targets_of(page) if len(move) == 2]:
        click(page, max(steps, key=lambda square: square[1]))
    expect(page.locator("#status")).to_contain_text("wins")
    assert moves_of(page)[0] == "a1h"
    assert moves_of(page)[-1][1:] in ("1", "9")


def test_the_keyboard_alone_plays_steps_and_undoes(visit, faults):
    page = visit(f"game=connect_four&{ALONE}")
    press(page, "b", "ArrowRight", "Enter", "ArrowLeft", "ArrowLeft", "Enter", "Escape")
    assert moves_of(page) == ["5", "3"]
    press(page, "Enter", "9", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("'9' is not a legal move")
    assert "status of 400" in faults.pop()
    press(page, "Backspace", "1", "Enter", "Escape")
    assert moves_of(page) == ["5", "3", "1"]

    press(page, "ArrowLeft", "ArrowLeft")
    expect(page.locator("#board .shapes .piece")).to_have_count(1)
    press(page, "ArrowDown", "u")
    assert moves_of(page) == ["5", "3"]
    press(page, "a")
    best = page.locator("#candidates [data-move]").first.get_attribute("data-move")
    press(page, "Space")
    assert moves_of(page) == ["5", "3", best]


def test_a_phone_fits_the_page_and_confirms_a_wall_with_a_second_tap(visit):
    page = visit("game=quoridor&opponent=none&time=20", PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#board").bounding_box()["width"] > 320
    target(page, "e2").tap()
    expect(page.locator("#moves .text")).to_have_text(["e2"])
    target(settled(page), "c5v").tap()
    expect(page.locator("#status")).to_have_text("Tap again to play c5v")
    assert moves_of(page) == ["e2"]
    target(page, "c5v").tap()
    expect(page.locator("#moves .text")).to_have_text(["e2", "c5v"])


def test_two_tabs_play_separate_games_and_an_address_restores_one(visit):
    one, other = (visit("game=connect_four&opponent=random&analysis=off") for _ in range(2))
    for page, move in ((one, "1"), (other, "7"), (one, "2"), (other, "6"), (one, "3")):
        page.bring_to_front()
        click(page, move)
    assert (moves_of(one)[::2], moves_of(other)[::2]) == (["1", "2", "3"], ["7", "6"])

    one.get_by_role("button", name="Undo").click()
    press(settled(one), "ArrowLeft")
    one.wait_for_url(re.compile("ply=3"))
    assert parse_qs(urlsplit(one.url).query)["moves"] == [" ".join(moves_of(one))]
    shared = visit(urlsplit(one.url).query)
    assert len(moves_of(shared)) == 4
    assert shared.locator("#board .shapes").inner_html() == one.locator("#board .shapes").inner_html()


def test_taking_the_second_side_turns_the_board_and_the_bot_begins(visit):
    page = visit("game=quoridor&opponent=gbdt-1&time=20&analysis=off")
    page.get_by_label("You play").select_option("1")
    expect(page.locator("#moves .text")).to_have_count(1)
    settled(page)
    assert target(page, "e8").bounding_box()["y"] > page.viewport_size["height"] / 2
    click(page, "e8")
    assert moves_of(page)[1] == "e8"


def test_a_recorded_game_shows_its_figures_and_its_names_stay_text(visit, markup):
    page = visit(f"game=connect_four&{ALONE}&time=20")
    page.get_by_role("button", name="Recorded games").click()
    page.locator(".replay", has_text=markup).click()
    expect(page.locator("#near-seats strong")).to_have_text(markup)
    expect(page.locator("#candidates .name")).to_have_text(["1", "4"])
    expect(page.locator("#board .badge")).to_have_text(["25%", "75%"])
    press(settled(page), "ArrowRight")
    expect(page.locator("#value")).to_have_text("+0.50")  # the second seat's −0.5, for the first
    assert page.evaluate("window.injected ?? document.querySelector('img[src=x]')") is None

    click(page, "7")
    assert moves_of(page) == list("1212121")
    expect(page.locator(".side-line")).to_have_text("7")


def test_a_review_marks_the_move_that_threw_away_a_win(visit):
    page = visit("game=tictactoe&moves=a1+b1+a2+b2+c3+b3&time=20")
    page.get_by_role("button", name="Review game").click()
    expect(settled(page).locator(".move.blunder").last).to_contain_text("c3??")


def test_a_game_without_a_drawing_is_played_by_buttons_that_stay_text(visit):
    page = visit("game=<script>&opponent=random")
    expect(page.locator("#text-board pre")).to_have_text("<img src=x> 0")
    for move in ("<script>", "=1+1"):
        page.locator("#legal").get_by_role("button", name=move).click()
        settled(page)
    expect(page.locator("#status")).to_have_text("You won! Blue wins.")
    assert moves_of(page)[::2] == ["<script>", "=1+1"]
    assert page.locator("#game").input_value() == "<script>"


def test_hidden_dice_show_neither_on_the_page_nor_in_the_address(visit):
    page = visit("game=bluff&opponent=random")
    page.wait_for_url(re.compile("moves="))
    expect(page.locator("#text-board pre")).to_contain_text("hidden")
    assert moves_of(page) == ["?", "?"]
    assert "roll" not in page.url
    page.locator("#legal [data-move='4x6']").click()
    expect(page.locator("#status")).to_contain_text("wins")
    assert re.fullmatch(r"roll\d\d roll\d\d 4x6 call", " ".join(moves_of(settled(page))))


def test_a_link_that_does_not_fit_says_why_and_leaves_a_working_page(visit):
    page = visit("game=tictactoe&opponent=gbdt-77&moves=b2&analysis=off")
    expect(page.get_by_role("alert")).to_have_text("This server has no opponent “gbdt-77”.")
    click(page, "a1")
    assert moves_of(page) == ["b2", "a1"]
