"""Games that are drawn from their description, in a real Chromium."""

from playwright.sync_api import expect
from web.pages import ALONE, PHONE, address_of, moves_of, press, settled

DEALT = "deal0+deal10+deal15+deal20+deal30+deal35"


def button(page, move):
    return page.locator(f"#legal [data-move='{move}']")


def test_pig_shows_its_die_keeps_its_buttons_in_place_and_rolls_the_same_after_undo(visit):
    page = visit(f"game=pig&{ALONE}", PHONE)
    places = [button(page, move).bounding_box() for move in ("roll", "hold")]
    expect(button(page, "hold")).to_be_disabled()
    for _ in range(3):
        button(page, "roll").tap()
        rolled = moves_of(settled(page))
        expect(page.locator("#recent .cube i")).to_have_count(int(rolled[-1]))
        assert [button(page, move).bounding_box() for move in ("roll", "hold")] == places
    press(page, "u", "u", "u")
    address_of(page)
    page.reload()
    press(settled(page), "b", "Enter", "Enter", "Enter")
    assert moves_of(page) == rolled
    assert "Seat" not in page.locator("#table").inner_text()


def test_a_card_shows_its_attributes_and_is_bought_by_a_click(visit):
    page = visit(f"game=gems&moves={DEALT}+takeUGR+takeWW+takeGRK+takeWUG&{ALONE}")
    market = page.locator("[data-key='market'] .playing-card")
    expect(market).to_have_count(6)
    expect(market.first.locator(".chip[title]")).to_have_text(["blue1", "green1", "red1", "black1"])
    expect(page.locator("#near-seats [data-key='gems/0'] b")).to_have_text(list("01221"))
    expect(page.locator("[data-card-move]")).to_have_count(1)
    market.first.click()
    expect(page.locator("#near-seats [data-key='bonus/0/0']")).to_have_text("white1+1")
    assert moves_of(settled(page))[10] == "buy1"
