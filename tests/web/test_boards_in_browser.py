"""Every kind of board is played by mouse, finger and keyboard, going only by where its game draws things."""

import numpy as np
import pytest
from playwright.sync_api import expect
from web.pages import ALONE, DESKTOP, EXAMPLE_GAMES, PHONE, centre_of, moves_of, press, settled, targets_of

from gbdtbots.game import CHANCE, OVER
from gbdtbots.loading.discovery import game_names, load_game
from gbdtbots.play.arena.line import Line
from gbdtbots.report.page import render_report
from gbdtbots.seeds import seeded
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
        box = page.locator("#board .cursor rect").bounding_box()
        right, down = point[0] - box["x"], point[1] - box["y"]
        if not 0 < down < box["height"]:
            page.keyboard.press("ArrowDown" if down > 0 else "ArrowUp")
        elif not 0 < right < box["width"]:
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
        button = page.locator("#legal").get_by_role("button", name=move, exact=True)
        {by_mouse: button.click, by_finger: button.tap, by_keyboard: lambda: button.press("Enter")}[use]()
    expect(page.locator("#moves .row .text").nth(ply)).to_be_attached()
    settled(page)


WAYS = [(by_mouse, DESKTOP), (by_finger, PHONE), (by_keyboard, DESKTOP)]


@pytest.mark.parametrize(("use", "device"), WAYS)
def test_every_game_is_played_to_its_end(visit, grid_game, use, device):
    """The built-in games share their kinds of board, so they take turns."""
    built_in = game_names()[WAYS.index((use, device)) :: len(WAYS)]
    for source in *built_in, *map(str, EXAMPLE_GAMES), grid_game:
        line, rng = Line(load_game(source)), np.random.default_rng(1)
        while line.mover != OVER:
            line.push(line.roll(seeded(0, "chance", len(line.moves)) if line.mover == CHANCE else rng))
        last = [ply for ply, seat in enumerate(line.movers) if seat >= 0][-LAST_MOVES:]
        page = visit(f"game={line.game.name}&moves={'+'.join(line.texts[: last[0]])}&dice=0&{ALONE}", device)
        for ply in last:
            make_move(page, line, ply, use)
        assert moves_of(page) == line.texts
        expect(page.locator("#rematch")).to_be_in_viewport()
        assert len(page.locator("#rules").text_content().split()) > 15
        page.close()


def test_a_pawn_is_picked_up_off_its_centre_and_may_be_dropped_short(visit):
    page = visit(f"game=quoridor&{ALONE}")
    square = page.locator("#board [data-move='e2']").bounding_box()
    x, y = centre_of(page.locator("#board .shapes .piece.seat-0"))
    page.mouse.click(x + 0.4 * square["width"], y - 0.4 * square["height"])
    assert sorted(targets_of(page)) == ["d1", "e2", "f1"] and moves_of(page) == []
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 0.55 * square["height"], steps=2)
    page.mouse.up()
    expect(page.locator("#moves .text")).to_have_text(["e2"])


def test_the_arrow_keys_reach_every_move_of_quoridor_and_the_cursor_walks_on(visit):
    page = visit("game=quoridor&moves=e2+e8+c3h+f6v&opponent=random&analysis=off")
    press(page, "b")
    reached = page.locator("#board").evaluate(
        """board => {
            const seen = new Set();
            const press = (key, times) => {
                for (let count = 0; count < times; count++) {
                    board.dispatchEvent(new KeyboardEvent("keydown", { key }));
                    seen.add(document.getElementById("move").placeholder);
                }
            };
            for (let row = 0; row < 17; row++) {
                for (const key of ["ArrowLeft", "ArrowRight"]) {
                    press("ArrowUp", 17);
                    press("ArrowDown", row);
                    press(key, 10);
                }
            }
            return [...seen];
        }"""
    )
    assert set(reached) >= set(targets_of(page)) and len(reached) > 120
    page = visit("game=quoridor&opponent=gbdt-1&time=20&analysis=off")
    by_keyboard(page, centre_of(page.locator("#board [data-move='e2']")))
    expect(page.locator("#moves .text")).to_have_count(2)
    expect(page.locator("#move")).to_have_attribute("placeholder", "e3")


@pytest.mark.parametrize("size", [(360, 560), (740, 340)])
def test_play_cancel_and_new_game_are_in_view_with_the_whole_board(visit, size):
    page = visit(f"game=quoridor&{ALONE}", PHONE | {"viewport": {"width": size[0], "height": size[1]}})
    expect(page.locator("#rematch")).to_be_in_viewport(ratio=1)
    page.locator("#board [data-move='d4h']").tap()
    for part in "board", "confirm", "cancel":
        expect(page.locator(f"#{part}")).to_be_in_viewport(ratio=0.99)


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
    assert (
        "should play" in explained
        and "The next best" in explained
        and '<g class="hexagon"><polygon' in explained
    )
    assert '<g class="tint" opacity="1.00"><polygon' in explained
