"""Playing in a real Chromium. Any console error or outside request fails the test that caused it."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from web.pages import (
    ALONE,
    PHONE,
    address_of,
    centre_of,
    click,
    moves_of,
    press,
    settled,
    target,
    targets_of,
)

from gbdtbots.progress import Compiling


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


def test_the_keyboard_alone_plays_steps_and_undoes(visit):
    page = visit(f"game=connect_four&{ALONE}")
    press(page, "b", "ArrowRight", "Enter", "ArrowLeft", "ArrowLeft", "Enter", "Escape")
    assert moves_of(page) == ["5", "3"]
    press(page, "Enter", "9", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("'9' is not a legal move")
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


def test_a_phone_fits_the_page_and_a_wall_is_corrected_before_it_is_confirmed(visit):
    page = visit("game=quoridor&opponent=none&time=20", PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#board").bounding_box()["width"] > 320
    target(page, "e2").tap()
    expect(page.locator("#moves .text")).to_have_text(["e2"])
    confirm = page.locator("#confirm")
    target(settled(page), "d8h").tap()
    expect(confirm).to_have_text("Play d8h")
    target(page, "e8h").tap()  # under the second half of the preview
    expect(confirm).to_have_text("Play e8h")
    x, y = centre_of(target(page, "e8h"))
    page.touchscreen.tap(x, y + 10)  # on the square that the pawn could go to
    expect(confirm).to_have_text(re.compile(r"Play [de][78][hv]"))
    assert confirm.inner_text() != "Play e8h"
    for _ in range(2):
        target(page, "c5v").tap()
    page.get_by_label("Analysis", exact=True).tap()  # redraws the page
    expect(settled(page).locator("#board .preview .bar")).to_have_count(1)
    assert moves_of(page) == ["e2"]
    page.get_by_role("button", name="Play c5v").tap()
    expect(page.locator("#moves .text")).to_have_text(["e2", "c5v"])

    target(settled(page), "a1h").tap()
    page.get_by_role("button", name="Cancel").tap()
    expect(page.locator("#board .preview .bar")).to_have_count(0)
    expect(confirm).to_be_hidden()


def test_undo_takes_back_one_move_wherever_the_cursor_stands(visit):
    page = visit(f"game=connect_four&moves=445362&{ALONE}")
    press(page, *["ArrowLeft"] * 4, "u")
    assert moves_of(page) == list("44536")
    page.go_back()
    expect(page.locator("#moves .text")).to_have_count(6)
    page = visit("game=connect_four&moves=445362&ply=1&opponent=random&analysis=off")
    press(page, "u")
    assert moves_of(page) == list("4453")


def test_a_change_of_seat_waits_for_the_next_game(visit):
    page = visit("game=connect_four&moves=44&opponent=random&analysis=off")
    page.get_by_label("You play").select_option("1")
    expect(page.locator("#next-seat")).to_have_text("You will play Orange in the next game.")
    click(settled(page), "1")
    assert moves_of(page)[:3] == list("441") and len(moves_of(page)) == 4
    page.get_by_role("button", name="New game").click()
    assert len(moves_of(settled(page))) == 1
    assert address_of(page)["seat"] == "1"
    page.go_back()
    expect(page.locator("#moves .text")).to_have_count(4)


def test_a_link_with_a_bad_move_keeps_the_moves_before_it(visit):
    page = visit("game=quoridor&moves=e2+e8+e7+e3&analysis=off")
    assert moves_of(page) == ["e2", "e8"]
    expect(page.get_by_role("alert")).to_contain_text("Move 3: 'e7' is not a legal move")


def test_a_rematch_is_in_view_when_a_game_ends_on_a_phone(visit):
    page = visit("game=connect_four&moves=121212&opponent=random&time=20", PHONE)
    target(page, "1").tap()
    rematch = page.get_by_role("button", name="Rematch")
    expect(rematch).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    rematch.tap()
    expect(page.locator("#status")).to_have_text("Your move")
    assert moves_of(page) == []


def test_the_keyboards_cursor_follows_steps_through_the_game(visit):
    page = visit("game=connect_four&moves=44&opponent=random&analysis=off")
    cursor = page.locator("#board .cursor rect")
    press(page, "b", "ArrowRight", "ArrowRight")
    column = centre_of(target(page, "6"))
    press(page, "j")  # to the bot's turn, where there is nothing to choose
    expect(page.locator("#board .shapes .piece")).to_have_count(1)
    assert centre_of(cursor) == pytest.approx(column, abs=1)
    page.get_by_role("button", name="Back").click()
    assert centre_of(settled(page).locator("#board .preview .piece"))[0] == pytest.approx(column[0], abs=1)
    press(page, "Escape", "ArrowDown", "b", "Enter")
    assert moves_of(page)[:3] == list("446")


def test_the_focus_stays_among_the_candidates_and_the_move_buttons(visit):
    page = visit("game=connect_four&moves=44&time=1000")  # on a busy machine, less may reach only one move
    page.locator("#candidates button").nth(1).focus()
    press(page, "ArrowLeft")
    expect(page.locator("#candidates button").nth(1)).to_be_focused()
    page = visit("game=<script>&opponent=random&analysis=off")
    press(page, "b", "Tab", "Enter", "Enter")
    assert moves_of(page)[::2] == ["=1+1", "=1+1"]


def test_a_newcomer_meets_the_easiest_level_and_can_choose_another(visit):
    page = visit("game=connect_four&analysis=off")
    expect(page.locator("#level :checked")).to_have_text("1 Beginner")
    page.get_by_label("Level").select_option(label="3 Casual")
    with page.expect_request("**/internal/move") as asked:
        click(settled(page), "4")
    assert asked.value.post_data_json["player"] == address_of(page)["opponent"] == "pretrained@3"
    assert len(moves_of(page)) == 2
    for opponent in "pretrained@99", "random":
        page = visit(f"game=connect_four&opponent={opponent}&analysis=off")
        page.get_by_label("Opponent").select_option("pretrained")
        expect(page.locator("#level :checked")).to_have_text("1 Beginner")


def test_a_long_wait_says_what_is_being_compiled(visit, monkeypatch):
    page = visit(f"game=connect_four&{ALONE}")
    monkeypatch.setattr(Compiling, "text", "Compiling descend")
    held = []
    page.route("**/internal/position", lambda route: held.append(route), times=1)
    target(page, "4").click()
    expect(page.locator("#compiling")).to_have_text("Compiling descend")
    held[0].continue_()
    expect(settled(page).locator("#compiling")).to_be_empty()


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
    expect(page.locator("#recorder")).to_have_text(markup)
    expect(page.locator("#candidates .name")).to_have_text(["1", "4"])
    expect(page.locator("#board .badge")).to_have_text(["25%", "75%"])
    press(settled(page), "ArrowRight")
    expect(page.locator("#value")).to_have_text("+0.50")  # the second seat's −0.5, for the first
    assert page.evaluate("window.injected ?? document.querySelector('img[src=x]')") is None

    click(page, "7")
    assert moves_of(page) == list("1212121")
    expect(page.locator(".side-line")).to_have_text("7")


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
    dealt = page.locator("#text-board pre").inner_text()
    settled(page).get_by_role("button", name="Game as text").click()
    assert re.fullmatch(r"~\w+ ~\w+", page.locator("#game-text").input_value())
    address_of(page)
    page.reload()
    expect(settled(page).locator("#text-board pre")).to_have_text(dealt)
    page.locator("#legal [data-move='4x6']").click()
    expect(page.locator("#status")).to_contain_text("wins")
    assert re.fullmatch(r"roll\d\d roll\d\d 4x6 call", " ".join(moves_of(settled(page))))


def test_a_link_that_does_not_fit_says_why_and_leaves_a_working_page(visit):
    page = visit("game=tictactoe&opponent=gbdt-77&moves=b2&analysis=off")
    expect(page.get_by_role("alert")).to_have_text("This server has no opponent “gbdt-77”.")
    click(page, "a1")
    assert moves_of(page) == ["b2", "a1"]
