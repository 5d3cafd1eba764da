"""Records in JSON: this project's replays, those of alpha-zero-boosted, and plain lists of games."""

from collections.abc import Iterator
from typing import Any

import msgspec

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.loading.discovery import built_in_game
from gbdtbots.loading.signature import rules_signature
from gbdtbots.notation.lines import BadLineError, split_line
from gbdtbots.records.alpha_zero_boosted import Halves
from gbdtbots.records.headers import Header
from gbdtbots.records.job import Job
from gbdtbots.records.kaggle import EPISODE_KEYS, episode_record
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.sources import TOO_LONG, Lines
from gbdtbots.records.text import read_moves
from gbdtbots.store.manifests import refuse_newer
from gbdtbots.store.replays import Replay

LISTS_OF_GAMES = ("games", "records", "matches", "data")
MOVE_KEYS = ("move", "notation", "action")

Fields = dict[str, msgspec.Raw]


def is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


class Documents:
    def __init__(self, job: Job) -> None:
        self._job, self._game = job, job.game
        self._halves = Halves(job.game)
        self._headers: dict[tuple[str, ...], Header | None] = {}

    def read_lines(self, file: str, lines: Lines) -> Iterator[Record | Rejection]:
        for number, line in lines:
            if line is None:
                yield Rejection(file, number, TOO_LONG)
            elif line.strip():
                yield from self.read(Place(file, number), line)

    def read(self, place: Place, text: str, listed: bool = False) -> Iterator[Record | Rejection]:
        """One game or, unless it is itself `listed`, a list of them."""
        try:
            found = msgspec.json.decode(text, type=Fields | list[msgspec.Raw] | str)
            games = found
            if isinstance(found, dict):
                key = next((key for key in LISTS_OF_GAMES if bytes(found.get(key, b""))[:1] == b"["), "")
                if key and not self._header(found):
                    games = msgspec.json.decode(found[key], type=list[msgspec.Raw])
            if not listed and isinstance(games, list) and self._are_games(games):
                yield from self._read_each(place, text, games)
            elif isinstance(found, dict):
                yield from self._read_object(place, text, found)
            else:
                yield self._record(place, msgspec.json.decode(text))
        except (msgspec.DecodeError, RecursionError) as error:
            yield Rejection(*place, f"The record is damaged or cut short ({error}).")
        except GbdtbotsError as error:
            yield Rejection(*place, str(error))

    def unpaired(self) -> Iterator[Record | Rejection]:
        return self._halves.unpaired()

    def _are_games(self, items: list[msgspec.Raw]) -> bool:
        """Rather than the moves of one game."""
        first = msgspec.json.decode(items[0]) if items else []
        if isinstance(first, str):
            try:
                return len(split_line(self._game, first)) > 1
            except BadLineError:  # Only a whole game can be refused without a position.
                return True
        return isinstance(first, list) or (
            isinstance(first, dict) and not any(key in first for key in MOVE_KEYS)
        )

    def _read_each(self, place: Place, text: str, games: list[msgspec.Raw]) -> Iterator[Record | Rejection]:
        line, position = place.line or 1, 0
        for game in games:
            item = bytes(game).decode()
            start = text.index(item, position)
            line += text.count("\n", position, start)
            yield from self.read(Place(place.file, line), item, listed=True)
            line, position = line + item.count("\n"), start + len(item)

    def _read_object(self, place: Place, text: str, fields: Fields) -> Iterator[Record | Rejection]:
        if fields.keys() >= EPISODE_KEYS:
            yield episode_record(self._game, place, text)
            return
        foreign = "environment_name" in fields
        if not foreign and not {"game", "seats", "policies"} <= fields.keys():
            yield self._from_fields(place, fields)
            return
        name = msgspec.json.decode(fields["environment_name" if foreign else "game"])
        is_built_in = fields.get("built_in") is None or msgspec.json.decode(fields["built_in"]) is not False
        if name != self._game.name and not self._may_share_rules(str(name), foreign or is_built_in, foreign):
            yield Rejection(*place, f"This is a game of {name!s:.60}, not of {self._game.name}.")
        elif foreign:
            yield from self._halves.add(place, text)
        else:
            refuse_newer(msgspec.json.decode(fields.get("version", b"0"), type=int), "The replay")
            yield self._from_replay(place, msgspec.json.decode(text, type=Replay))

    def _may_share_rules(self, name: str, is_built_in: bool, foreign: bool) -> bool:
        """A built-in game's rules are compared. Those of a user's game show in how its replays play out."""
        try:
            other = built_in_game(name) if is_built_in else None
        except UsageError:
            return False
        return rules_signature(other) == rules_signature(self._game) if other else not foreign

    def _header(self, fields: Fields) -> Header | None:
        keys = tuple(fields)
        if keys not in self._headers:
            self._headers = {keys: Header.of(self._job, keys)}
        return self._headers[keys]

    def _from_fields(self, place: Place, fields: Fields) -> Record | Rejection:
        """Like a table's row, with the keys as its header."""
        if (header := self._header(fields)) is None:
            return Rejection(
                *place,
                "This JSON is a replay of neither gbdtbots nor alpha-zero-boosted, and has no key `moves`. "
                f"Its keys are {', '.join(fields)[:200]}. Name the right one with --moves-column.",
            )
        values = {key: msgspec.json.decode(raw) for key, raw in fields.items()}
        cells = ["" if value is None else str(value) for value in values.values()]
        moves = list(values.values())[header.moves[0]] if len(header.moves) == 1 else header.moves_text(cells)
        record = header.complete(self._job, self._record(place, moves), Place(place.file), cells)
        if isinstance(record, Record):
            taken = []
            if _is_list_of(values.get("players"), (str,)) and not record.players:
                record.players = values["players"]
                taken.append("players")
            if _is_list_of(values.get("returns"), (int, float)) and header.winner is None:
                record.returns = msgspec.json.decode(fields["returns"], type=list[float])
                taken.append("returns")
            header.note_ignored(self._job, place.file, taken)
        return record

    def _record(self, place: Place, moves: Any) -> Record | Rejection:
        if not isinstance(moves, list):
            return read_moves(self._job, place, "" if moves is None else str(moves))
        words = []
        for move in moves:
            if isinstance(move, dict):
                move = next((move[key] for key in MOVE_KEYS if key in move), move)
            # A number in a list is one move, even in a game whose digits need no spaces.
            text = str(move)
            is_whole = text.isdecimal() or isinstance(move, list | dict)
            try:
                words += [text] if is_whole else split_line(self._game, text) or [text]
            except BadLineError as error:
                return Rejection(*place, str(error))
        return Record(place, self._job.respell(words))

    def _from_replay(self, place: Place, replay: Replay) -> Record:
        # A game between players that do not search has no figures, and then its moves are the target.
        searched = any(replay.policies)
        doubt = f"This is a game of {replay.game:.60}, which {self._game.name} would not end there."
        return Record(
            place,
            replay.moves,
            doubt=doubt if replay.game != self._game.name else "",
            returns=replay.returns,
            players=replay.players[: self._game.seats],
            values=replay.values,
            policies=replay.policies if searched or replay.generation else [],
            opening=replay.opening,
            id=replay.id,
            parent=replay.parent,
        )


def _is_list_of(value: Any, kinds: tuple[type, ...]) -> bool:
    return isinstance(value, list) and bool(value) and all(type(item) in kinds for item in value)
