"""SGF and GGF files: each tree is a game, and its main line is read."""

import re
from collections.abc import Iterator

from gbdtbots.game import Game, IllegalMoveError
from gbdtbots.game.results import DRAW, returns_of, winner_by_lead
from gbdtbots.loading.customs import customs_of
from gbdtbots.notation.sgf import CUT_SHORT, GGF_BOARD, MainLine
from gbdtbots.notation.tree import SGF, Scanner
from gbdtbots.notation.words import RESIGNATIONS, SWAPS
from gbdtbots.records import sources
from gbdtbots.records.job import Job
from gbdtbots.records.record import Place, Record, Rejection

OUTSIDE = "This line stands outside every game's ( and ). Mend or remove it."
_ROOT = re.compile(r"\s*\(\s*;\s*(?:FF|GM|AP|CA|SZ)\[")
MOST_DISCS = 64
OTHER = {"B": "W", "W": "B"}


def read_sgf(job: Job, file: str, lines: sources.Lines) -> Iterator[Record | Rejection]:
    held: list[str] = []
    scanner, first, size = Scanner(SGF), 0, 0
    for number, line in lines:
        if line is None or size > sources.LONGEST_RECORD:
            raise sources.UnreadableError(sources.TOO_LONG)
        if held and _ROOT.match(line):
            yield Rejection(file, first, CUT_SHORT)
            held = []
        if not held:
            scanner = Scanner(SGF)
            if "(" not in line and re.match(r"[^\w#]*\w", line):
                yield Rejection(file, number, OUTSIDE)
        for piece, _ in scanner.pieces(line):
            if scanner.depth:
                first = first if held else number
                held.append(piece)
            elif held:
                if "[" in (text := "".join([*held, piece])):
                    yield sgf_record(job, Place(file, first), text)
                held, size = [], 0
        size = size + len(line) if held else 0
    if held:
        yield Rejection(file, first, CUT_SHORT)


def sgf_record(job: Job, place: Place, text: str) -> Record | Rejection:
    try:
        line = MainLine.of(job.game, text)
    except IllegalMoveError as error:
        return Rejection(*place, str(error))
    said, mirrored = line.properties, customs_of(job.game).mirrored
    if GGF_BOARD in said and re.search("[ak]", said.get("TY", "").lower()):
        return Rejection(*place, f"TY[{said['TY'][:20]}] is a game for the fewest discs, or one with komi.")
    colours, moves, opening = line.colours, line.moves, 0
    names = {colour: said.get(f"P{colour}", "") for colour in OTHER}
    # Little Golem calls the first player B in the names and the result, and yet W in the moves.
    little_golem = "littlegolem" in said.get("SO", "").lower() or (
        colours[:1] == ["W"] and line.has_letter_rows and "GM" not in said
    )
    first = "B" if little_golem or not colours else colours[0]
    swap = moves[1].lower() if len(moves) > 1 else ""
    if swap in SWAPS and len(moves) > 2:
        # Programs have used each word for either swap. Only after a swap of sides does a colour move twice.
        swap = "swap-sides" if colours[2] == colours[1] else "swap-pieces" if swap == "swap" else swap
    if mirrored and first == "W":
        moves = list(map(mirrored, moves))
    if mirrored and swap in ("swap-pieces", "swap"):
        # Seen in the mirror, this is a game without a swap in which the other player made the first move.
        colours, moves = colours[1:], [moves[0], *map(mirrored, moves[2:])]
        first, opening = OTHER[first], 1
    elif swap == "swap-sides":
        # The stones stay, and nothing says whether the names are those from before or after.
        colours, moves = [colours[0], *colours[2:]], [moves[0], *moves[2:]]
        names, opening = dict.fromkeys(OTHER, ""), 1
    record = Record(
        place,
        line._replace(colours=colours, moves=moves).words(),
        players=[names[first], names[OTHER[first]]],
        opening=opening,
    )
    # The programs that misname a swap of sides may give in RE the colour with which the winner began.
    is_misnamed = swap == "swap-sides" and line.moves[1].lower() != swap
    if not is_misnamed:
        _read_result(job.game, record, said, first)
    elif said.get("RE") and moves[-1].lower() not in RESIGNATIONS:
        record.doubt = "After this swap, RE may name either player. Let the loser's last move be resign."
    return record


def _read_result(game: Game, record: Record, said: dict[str, str], first: str) -> None:
    result = said.get("RE", "").upper()
    if winner := re.match(r"(B|W)(?:LACK|HITE)?\b", result):
        record.returns = returns_of(game, int(winner[1] != first))
    elif GGF_BOARD in said and (lead := re.fullmatch(r"([-+]?\d+(?:\.\d*)?)(?::\w)?", result)):
        if abs(float(lead[1])) <= MOST_DISCS:  # Edax gives an unfinished game -127
            record.returns = returns_of(game, winner_by_lead(float(lead[1])))
    elif result in ("0", "DRAW", "JIGO"):
        record.returns = returns_of(game, DRAW)
    elif result not in ("", "?", "VOID"):
        record.doubt = (
            f"The game is unfinished, and RE[{said['RE'][:40]}] names no winner. Write B+, W+ or 0."
        )
