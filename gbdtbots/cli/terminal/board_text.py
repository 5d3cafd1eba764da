"""A position on the terminal, in colour."""

import re

from rich.text import Text

from gbdtbots.game import CHANCE, Game
from gbdtbots.play.arena.line import Line

SEAT_STYLES = ("bold bright_blue", "bold yellow", "bold green", "bold magenta", "bold red", "bold cyan")


def printable(text: str) -> str:
    """Text from a file, without the control characters that would steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def seat_style(seat: int) -> str:
    return "dim" if seat == CHANCE else SEAT_STYLES[seat % len(SEAT_STYLES)]


def seat_names(game: Game, players: list[str]) -> list[str]:
    """Such as `X (human)`."""
    marks = [game.marks[seat] if seat < len(game.marks) else f"Seat {seat + 1}" for seat in range(game.seats)]
    return [
        f"{mark} ({printable(players[seat])})" if seat < len(players) else mark
        for seat, mark in enumerate(marks)
    ]


def move_text(ply: int, seat: int, names: list[str], move: str) -> Text:
    return Text.assemble(
        f"{ply + 1:>3}. ", ("chance" if seat == CHANCE else names[seat], seat_style(seat)), f" {move}"
    )


def board_text(line: Line, ply: int) -> Text:
    """Each seat's mark in its colour, and what the last move brought to the board in reverse."""
    game = line.game
    plain = game.text_board(line.states[ply])
    board = Text(plain)
    board.highlight_regex(r"(?<!\S)\.(?!\S)", "dim")
    board.highlight_regex(r"-{3,}|\|", "bold red")
    for seat, mark in enumerate(game.marks):
        board.highlight_regex(rf"(?<!\w){re.escape(mark)}(?!\w)", seat_style(seat))
    if ply and not game.has_hidden_information:
        earlier, start = game.text_board(line.states[ply - 1]).split("\n"), 0
        for row, old in zip(plain.split("\n"), earlier, strict=False):
            for column, (new, before) in enumerate(zip(row, old.ljust(len(row)), strict=False)):
                if new in (*game.marks, "-", "|") and new != before:
                    board.stylize("reverse", start + column, start + column + 1)
            start += len(row) + 1
    return board
