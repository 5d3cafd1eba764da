"""Side lines, pasted games, reviews and explanations, in a real Chromium."""

import re

import pytest
from playwright.sync_api import expect
from web.pages import ALONE, PHONE, address_of, click, enter, moves_of, press, settled

THROWN_AWAY = "game=tictactoe&moves=a1+b1+a2+b2+c3+b3&time=20"


def values_of(page):
    return page.locator("#moves .row .move").all_text_contents()


def test_side_lines_and_the_place_in_them_survive_a_reload(visit):
    page = visit(f"game=connect_four&moves=4453&ply=1&{ALONE}")
    click(page, "1", "2", "3")
    press(page, "ArrowLeft", "ArrowLeft")
    click(page, "7")
    press(page, "ArrowLeft")
    before = page.locator("#moves").inner_html()
    page.wait_for_url(re.compile("ply=2"))
    page.reload()
    assert settled(page).locator("#moves").inner_html() == before
    assert moves_of(page) == list("4453")
    expect(page.locator(".side-line .text")).to_have_text(list("1273"))


@pytest.mark.parametrize("start", [ALONE, "opponent=random&analysis=off&moves=e2+e8"])
def test_a_pasted_game_loads_with_its_marks_result_and_variations(visit, start):
    page = visit(f"game=quoridor&{start}")
    enter(page, '[Event "A (friendly)"] 1. d1 e8?? {too bold :)} (1... d9 2. d2!) 2. e3h 1-0')
    assert moves_of(page) == ["d1", "e8", "e3h"]
    expect(page.get_by_role("alert")).to_be_hidden()
    page.get_by_role("button", name="Game as text").click()
    expect(page.locator("#game-text")).to_have_value("1. d1 e8 ( 1... d9 2. d2 ) 2. e3h")

    page.locator("#game-text").fill("1. f1 f9\n(1... e8)\n2. f3")
    page.get_by_role("button", name="Load").click()
    expect(page.get_by_role("alert")).to_contain_text("'f3' is not a legal move")
    expect(page.locator("#moves .text")).to_have_text(["f1", "f9", "e8"])


def test_a_review_goes_on_while_the_user_steps_through_the_game(visit):
    page = visit(THROWN_AWAY)
    held = []
    page.route("**/internal/review", lambda route: held.append(route), times=1)
    with page.expect_request("**/internal/review"):
        page.get_by_role("button", name="Review game").click()
    for key in "ArrowUp", "ArrowRight", "ArrowRight":
        page.keyboard.press(key)
    expect(page.locator("#board .shapes .piece")).to_have_count(2)
    expect(page.locator("#summary-title")).to_contain_text("Reviewing")
    held[0].continue_()
    expect(settled(page).locator(".move.blunder").last).to_contain_text("c3??")


def test_a_review_sums_up_and_says_what_was_better(visit):
    page = visit(f"{THROWN_AWAY}&analysis=off", PHONE)
    page.get_by_role("button", name="Review", exact=True).tap()
    expect(page.locator("#summary-title")).to_have_text("Review by gbdt-1")
    expect(page.locator("#tallies .worst").first).to_have_text("3. c3??")
    press(settled(page), "p")
    expect(page.locator("#comment")).to_contain_text(
        "3. c3?? is a blunder. Blue\u2019s chances fell from 100% to 0%. a3 was better."
    )
    expect(page.locator("#comment")).to_contain_text("After c3 the bot expects b3")
    expect(page.locator("#board .better")).to_have_count(1)
    press(page, "n")  # round to the first: b1 loses to a corner opening
    expect(page.locator("#comment")).to_contain_text("1… b1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_played_move_outside_the_best_five_is_listed_and_compared(visit):
    page = visit("game=quoridor&moves=e2+e8+e3+e7+a5v&ply=4&time=20")
    played = page.locator("#candidates .played")
    assert int(re.search(r"a5vplayed, #(\d+)", played.locator(".label").text_content())[1]) > 5
    played.hover()
    expect(page.locator("#why h2").first).to_have_text("Why a5v")


def test_each_analyst_keeps_its_own_review(visit):
    page = visit("game=connect_four&moves=1212173&time=20&analyst=gbdt-2&analysis=off")
    press(page, "r")
    reviewed = values_of(page)
    assert any("??" in move for move in reviewed)
    page.get_by_label("The bot that analyses").select_option("pretrained")
    assert values_of(settled(page)) == list("1212173")
    expect(page.locator("#value")).to_have_text("\u2013")
    page.get_by_label("The bot that analyses").select_option("gbdt-2")
    press(settled(page), "Escape", "a", "ArrowUp")
    expect(page.locator("#effort")).to_have_text(re.compile(r"simulations$"))
    assert values_of(page) == reviewed
    expect(page.locator("#source")).to_have_text("Review by gbdt-2")


def test_later_values_correct_earlier_ones(visit):
    page = visit(f"game=connect_four&moves=444&{ALONE}")
    # By ply: Blue's value, and the rank of the move that was played. The second look at move 1 is wrong.
    opinions = {0: (0.5, 2), 1: (-0.72, 1), 2: (0.56, 2), 3: (-0.4, 1)}

    def answer(route):
        ply, found = len(route.request.post_data_json["moves"].split()), route.fetch().json()
        value, rank = opinions[ply]
        played = found["played"] and found["played"] | {"rank": rank}
        given = {"value": value * (-1) ** ply, "seat_values": [value, -value], "played": played}
        route.fulfill(json=found | given)

    page.route("**/internal/review", answer)
    press(page, "r")
    assert values_of(page) == ["4+0.56", "4+0.56", "4??\u22120.40"]


def test_a_review_outlives_undo_a_side_line_and_a_reload(visit):
    page = visit(f"{THROWN_AWAY}&analysis=off")
    press(page, "r")
    reviewed = values_of(page)
    press(page, "u", "u")
    assert values_of(page) == reviewed
    click(page, "a3")
    press(page, "r")
    assert values_of(page) == reviewed and address_of(page)["review"] == "0 1"
    page.reload()
    assert values_of(settled(page)) == reviewed
    page.get_by_role("button", name="Make this the main line").click()
    assert moves_of(settled(page)) == ["a1", "b1", "a2", "b2", "a3"]
    expect(page.locator(".side-line .blunder")).to_have_text("c3??")


def test_the_graph_has_gaps_and_a_game_pasted_at_the_start_is_a_new_one(visit):
    page = visit("game=connect_four&record=gbdt:2:1&ply=0&analysis=off")
    expect(page.locator("#graph polygon.seat-0")).to_have_count(2)  # values at 0 and 1, and at the end
    enter(page, "1. 4 4 2. 5")
    expect(page.locator("#moves .text")).to_have_text(list("445"))
    expect(page.locator("#near-seats strong")).to_have_text("Blue")


def test_what_a_move_prevents_plays_out_on_the_board_and_leaves_the_game_alone(visit):
    page = visit("game=connect_four&moves=12121&seat=1&opponent=random&time=20")
    page.get_by_role("button", name="It prevents Blue's 1, which would win.").click()
    expect(settled(page).locator("#board .shapes text", has_text="★")).to_have_count(4)
    page.get_by_role("button", name="Back to the game").click()
    expect(page.locator("#board .shapes .piece")).to_have_count(5)
    assert moves_of(page) == list("12121")


def test_a_recorded_game_keeps_its_values_and_says_why_visits_are_blank(visit):
    page = visit("game=connect_four&record=gbdt:2:1&ply=2&analysis=off&time=20")
    recorded = values_of(page)
    assert recorded[0] == "1+0.50"
    expect(page.locator("#candidates")).to_contain_text("No visits: this game was recorded without")
    press(page, "a", "ArrowLeft")
    expect(page.locator("#effort")).to_contain_text("simulations")
    assert values_of(page) == recorded


def test_a_reason_is_given_in_words_and_shown_on_the_board(visit):
    page = visit("game=quoridor&moves=e2+e8+e3+e7+d3h+e6+f3h&time=20")
    expect(page.locator("#why .ends").last).to_have_text("Plus helps Blue, minus helps Orange")
    expect(page.locator("#standing")).to_contain_text("Plus is good for Blue")
    assert "_" not in page.locator("#why").inner_text()
    assert page.locator("#board .reasons .bar").count() >= 5
    page.get_by_label("Show the reasons").uncheck()
    expect(page.locator("#board .reasons .bar")).to_have_count(0)
    page.locator("#why .breakdown").last.locator("tr[data-place]").first.hover()
    assert page.locator("#board .reasons .bar").count() >= 5


def test_a_grid_game_shows_its_rules_prospects_and_cells(visit):
    page = visit("game=racers&moves=a4a3+a1a2&time=20")
    page.get_by_text("How to play").click()
    expect(page.locator("#rules p")).to_contain_text("Step to a free hexagon")
    shares = [int(text.rstrip("%")) for text in page.locator(".prospects").all_text_contents()]
    assert len(shares) == 2 and 99 <= sum(shares) <= 101
    assert page.locator("#board .place polygon").count()
    expect(page.locator("#key")).to_contain_text(re.compile("speaks for|against it"))
    assert "patterns" not in page.locator("#why").inner_text()
    page.locator("#why tr", has_text=re.compile(r"(on|cell|takes,) [abc]\d")).first.hover()
    expect(page.locator("#board .place polygon")).to_have_count(1)
