"""A position's fields, laid out from the game's description: a panel for each seat, and a shared one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.features.naming import key_of, own_name, title_of
from gbdtbots.game import States
from gbdtbots.game.description import CELL, MARK, NUMBER, REGION, SEAT, FieldReading
from gbdtbots.game.fields import Values, owner_of
from gbdtbots.loading.given import own_moves
from gbdtbots.notation.lines import legal_texts

DIE = "die"
"""A list with an entry for each of these is drawn as dice."""
MOST_CARDS_SPREAD = 12
"""A longer list with an entry for each card, and no owner, is drawn as a pile."""
LONGEST_SIGN = 3
"""A name as short as Q♥ says all about its card, where a rank's number would only confuse."""
MOST_MOVES_TRIED = 200

Json = dict[str, Any]
Place = tuple[int, ...]


class TableView:
    """A group is a field's rows of items, and an item is one thing to draw, such as a number or a card."""

    def __init__(self, game: AdaptedGame, now: Values, before: Values, card_moves: dict[str, str]) -> None:
        """What differs from `before` is pointed out. `card_moves` holds the move of a card, by its key."""
        self._game, self._now, self._before, self._card_moves = game, now, before, card_moves
        self._tables = {table.word: table for table in game.description.cards}

    def panels(self) -> Json:
        seats: list[list[Json]] = [[] for _ in range(self._game.seats)]
        shared = []
        for field in self._game.description.fields:
            if field.name not in self._now:
                continue
            if field.per[:1] == (SEAT,):
                for seat, panel in enumerate(seats):
                    panel.append(self._group(field, (seat,)))
            else:
                shared.append(self._group(field, ()))
        return {
            "seats": [sorted(panel, key=_has_cards) for panel in seats],
            "shared": sorted(shared, key=_has_cards),
        }

    def _group(self, field: FieldReading, start: Place) -> Json:
        numbers = np.array(_at(self._now, field.name, start), object)
        words = (*field.per[len(start) :], *[""] * numbers.ndim)[: numbers.ndim]
        group: Json = {"title": title_of(field.name), "means": field.means, "key": key_of(field.name, start)}
        if self._game.board and (mark := _mark_on_board(field)):
            group["mark"] = mark
            if mark == "tint":
                return group | {"rows": []}
        if numbers.ndim == 0:
            return group | {"rows": [{"items": [self._item(field, start)]}]}
        rows: list[Json] = []
        for outer in np.ndindex(numbers.shape[:-1]):
            places = [(*start, *outer, index) for index in range(numbers.shape[-1])]
            items = self._spread(field, places, words[-1])
            label = " ".join(self._label(word, index) for word, index in zip(words, outer, strict=False))
            rows.append({"label": label, "items": items})
        if words == (CELL,) and self._game.board:
            items, width = rows[0]["items"], self._game.board.grid.columns
            rows = [{"items": items[first : first + width]} for first in range(0, len(items), width)]
        return group | {"rows": rows}

    def _spread(self, field: FieldReading, places: list[Place], word: str) -> list[Json]:
        if word in self._tables and field.holds == NUMBER:
            return self._cards_present(field, places, word)
        items = [self._item(field, place) for place in places]
        if word == DIE:
            return [item | {"kind": "die"} if item["kind"] == "number" else item for item in items]
        if not word or field.holds in self._tables:
            return items
        return [item | {"of": self._label(word, index)} for index, item in enumerate(items)]

    def _cards_present(self, field: FieldReading, places: list[Place], word: str) -> list[Json]:
        """Of a list that says for each card whether, or how often, it is there."""
        counts = [_at(self._now, field.name, place) for place in places]
        if None in counts:
            return [{"kind": "pile", "text": "?"}]
        if len(places) > MOST_CARDS_SPREAD and SEAT not in field.per:
            return [{"kind": "pile", "text": str(sum(count > 0 for count in counts))}]
        cards = []
        for card, (place, count) in enumerate(zip(places, counts, strict=True)):
            if count > 0:
                note = own_name(self._game, field.name, count) or (str(count) if count > 1 else "")
                cards.append(self._card(word, card) | self._news(field, place) | {"note": note})
            elif SEAT not in field.per:
                cards.append({"kind": "slot"})
        return cards or [{"kind": "slot"}]

    def _item(self, field: FieldReading, place: Place) -> Json:
        return self._face(field, _at(self._now, field.name, place)) | self._news(field, place)

    def _news(self, field: FieldReading, place: Place) -> Json:
        key = key_of(field.name, place)
        now, before = _at(self._now, field.name, place), _at(self._before, field.name, place)
        news: Json = {"key": key, "move": self._card_moves.get(key)}
        if None not in (now, before) and now != before:
            is_count = field.holds == NUMBER and field.name not in self._game.thing_names
            news |= {"is_new": True, "change": now - before if is_count else None}
        return news

    def _face(self, field: FieldReading, number: int | None) -> Json:
        if field.holds in self._tables:
            if number is None:
                return {"kind": "back"}
            is_card = 0 <= number < len(self._tables[field.holds].rows)
            return self._card(field.holds, number) if is_card else {"kind": "slot"}
        if number is None:
            return {"kind": "hidden"}
        if (seat := owner_of(field, number, self._game.seats)) is not None:
            return {"kind": "seat", "seat": seat}
        if name := own_name(self._game, field.name if field.holds == NUMBER else field.holds, number):
            return {"kind": "word", "text": name}
        if field.holds == NUMBER:
            return {"kind": "number", "text": str(number)}
        if number < 0 or field.holds in (SEAT, MARK, CELL, REGION):
            return {"kind": "none"}
        return {"kind": "word", "text": str(number + 1)}

    def _card(self, word: str, card: int) -> Json:
        table, lines, name = self._tables[word], [], own_name(self._game, word, card)
        if name and len(name) <= LONGEST_SIGN:
            return {"kind": "card", "text": name, "lines": []}
        for attribute, numbers in zip(table.attributes, table.rows[card], strict=True):
            items = [self._face(attribute, number) for number in numbers]
            if attribute.per:
                named = enumerate(zip(items, numbers, strict=True))
                items = [item | {"of": self._label(attribute.per[0], at)} for at, (item, n) in named if n]
            lines.append({"title": title_of(attribute.name), "items": items})
        return {"kind": "card", "text": name or ("" if lines else str(card + 1)), "lines": lines}

    def _label(self, word: str, index: int) -> str:
        return own_name(self._game, word, index) or str(index + 1)


def _has_cards(group: Json) -> bool:
    return any(item["kind"] in ("card", "back", "slot") for row in group["rows"] for item in row["items"])


def _at(values: Values, field: str, place: Place) -> Any:
    found = values.get(field)
    for index in place:
        found = found and found[index]
    return found


def _mark_on_board(field: FieldReading) -> str | None:
    """How the grid's picture shows the field."""
    if field.per in ((REGION,), (CELL,)) and field.holds in (SEAT, MARK):
        return "tint"
    return {CELL: "ring", REGION: "outline"}.get(field.holds)


def moves_of_cards(game: AdaptedGame, state: States, now: Values) -> dict[str, str]:
    """By their keys, the cards that exactly one legal move takes away or turns, each with that move."""
    if game.secrets:  # to try a move could reveal something
        return dict(_moves_of_held_cards(game, state, now))
    words = {table.word for table in game.description.cards}
    fields = [
        replace(field, holds=field.holds if field.holds in words else NUMBER)
        for field in game.description.fields
        if field.name in now and words & {field.holds, *field.per[-1:]}
    ]
    legal = legal_texts(game, state) if fields else {}
    found = defaultdict(list)
    for text, move in legal.items() if len(legal) <= MOST_MOVES_TRIED else ():
        after = game.field_values(game.apply(state, np.array([move], np.int32)))
        keys = [key for field in fields for key in _touched(field, now[field.name], after[field.name])]
        if len(keys) == 1:
            found[keys[0]].append(text)
    return {key: moves[0] for key, moves in found.items() if len(moves) == 1}


def _moves_of_held_cards(game: AdaptedGame, state: States, now: Values) -> Iterator[tuple[str, str]]:
    """Where a move is declared to be a card, the places in the mover's own fields that hold a legal one."""
    word, seat = dict(game.description.moves.cards).get("move"), int(game.movers(state)[0])
    own = own_moves(game, state)
    texts = {own[move]: text for text, move in legal_texts(game, state).items()}
    for field in game.description.fields if word else ():
        if field.per[:1] == (SEAT,) and field.name in now and word in (field.holds, field.per[-1]):
            for place, number in np.ndenumerate(np.array(now[field.name][seat])):
                card = number if field.holds == word else place[-1] if number else None
                if card in texts:
                    yield key_of(field.name, (seat, *place)), texts[card]


def _touched(field: FieldReading, now: Any, after: Any) -> Iterator[str]:
    now, after = np.array(now), np.array(after)
    is_touched = (now > 0) & (now != after) if field.holds == NUMBER else (now >= 0) & ~np.isin(now, after)
    return (key_of(field.name, tuple(place)) for place in np.argwhere(is_touched).tolist())
