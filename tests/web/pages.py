"""Working the page in a browser."""

from urllib.parse import parse_qs, urlsplit

from support.paths import EXAMPLES

EXAMPLE_GAMES = [
    EXAMPLES / f"{name}.py"
    for name in ("backgammon", "bluff", "gems", "kalah", "leduc", "oh_hell", "pig", "ultimate_tictactoe")
]
PATIENCE_MS = 120_000
DESKTOP = {"viewport": {"width": 1280, "height": 760}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
ALONE = "opponent=none&analysis=off"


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


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def address_of(page):
    """Once the page has written its latest change into it."""
    page.wait_for_timeout(200)
    return {key: values[0] for key, values in parse_qs(urlsplit(page.url).query).items()}


def enter(page, text):
    page.get_by_label("Type a move").fill(text)
    press(page, "Enter", "Escape")
