"""Every kind of board is played by mouse, finger and keyboard, going only by where its game draws things."""

import numpy as np
import pytest
from playwright.sync_api import expect
from web.pages import ALONE, DESKTOP, PHONE, centre_of, moves_of, press, settled

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import game_names, load_game
from gbdtbots.play.arena.line import Line
from gbdtbots.report.page import render_report
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.web.views import target_of

LAST_MOVES = 2
MOST_KEYS = 60


def on_screen(page, box):
    return page.locator("#board").evaluate(
        """(board, [x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
            return [point.x, point.y];
        }""",
        [box.x + box.width / 2, box.y + box.height / 2],
    )


def by_mouse(page, point):
    page.mouse.click(*point)


def by_finger(page, point):
    page.touchscreen.tap(*point)
    if page.locator("#confirm").is_visible():
        page.locator("#confirm").tap()


def by_keyboard(page, point):
    page.keyboard.press("b")
    for _ in range(MOST_KEYS):
        right, down = np.subtract(point, centre_of(page.locator("#board .cursor rect")))
        if abs(down) > 2:
            page.keyboard.press("ArrowDown" if down > 0 else "ArrowUp")
        elif abs(right) > 2:
            page.keyboard.press("ArrowRight" if right > 0 else "ArrowLeft")
        else:
            break
    page.keyboard.press("Enter")


def make_move(page, line, ply, use):
    move = line.texts[ply]
    if target := target_of(line.game.draw(line.states[ply]), move):
        for box in filter(None, (target.source, target)):
            use(page, on_screen(page, box))
    else:
        page.locator("#legal").get_by_role("button", name=move).press("Enter")
    expect(page.locator("#moves .row .text")).to_have_count(ply + 1)
    settled(page)


@pytest.mark.parametrize(("use", "device"), [(by_mouse, DESKTOP), (by_finger, PHONE), (by_keyboard, DESKTOP)])
def test_every_game_is_played_to_its_end(visit, grid_game, use, device):
    for source in *game_names(), grid_game:
        line, rng = Line(load_game(source)), np.random.default_rng(1)
        while line.mover != OVER:
            line.push(line.roll(rng))
        first = len(line.moves) - LAST_MOVES
        page = visit(f"game={line.game.name}&moves={'+'.join(line.texts[:first])}&{ALONE}", device)
        for ply in range(first, len(line.moves)):
            make_move(page, line, ply, use)
        assert moves_of(page) == line.texts
        expect(page.locator("#rematch")).to_be_in_viewport()
        assert len(page.locator("#rules").text_content().split()) > 15
        page.close()


def test_a_piece_is_dragged_and_a_pass_is_a_button(visit, grid_game):
    line = Line(load_game(grid_game), ["a4a3", "pass", "c4c3"])
    page = visit(f"game=racers&{ALONE}", PHONE)
    first, last = (target_of(line.game.draw(line.states[ply]), line.texts[ply]) for ply in (0, 2))
    page.mouse.move(*on_screen(page, first.source))
    page.mouse.down()
    page.mouse.move(*on_screen(page, first), steps=3)
    page.mouse.up()
    expect(page.locator("#moves .text")).to_have_text(["a4a3"])
    expect(settled(page).locator("#legal button")).to_have_text(["pass"])
    page.locator("#legal button").tap()
    expect(page.locator("#moves .text")).to_have_count(2)

    finger = settled(page).context.new_cdp_session(page)
    for kind, boxes in ("touchStart", [last.source]), ("touchMove", [last]), ("touchEnd", []):
        points = [dict(zip("xy", on_screen(page, box), strict=True)) for box in boxes]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator("#moves .text")).to_have_text(line.texts)


def test_a_held_piece_is_put_down_again(visit):
    page = visit(f"game=racers&{ALONE}")
    moves = page.locator("#board [data-move]")
    for count in 3, 0:
        page.locator("#board .sources rect").first.click()
        expect(moves).to_have_count(count)
    press(page, "b", "Enter")
    assert moves.count()
    press(page, "Escape")
    expect(moves).to_have_count(0)
    expect(page.locator("#board")).to_be_focused()


def test_a_grid_games_report_draws_its_board_and_its_patterns(grid_game, runs):
    page = render_report(DataFolder(runs).open_run(load_game(grid_game), "gbdt"))
    explained = page.html.partition('<figure id="explained">')[2].partition("</figure>")[0]
    assert not page.notes
    assert "A pattern that adds" in explained and '<g class="hexagon"><polygon' in explained
    assert '<g class="mark" opacity="1.00"><polygon' in explained
