"""What must hold for the states of any game. Each check raises `InvariantError` with the cause."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np

from gbdtbots.game.board import Target
from gbdtbots.game.protocol import CHANCE, OVER, Game, MoveLists, States
from gbdtbots.loading.adapters.objects import as_states
from gbdtbots.loading.adapters.position.node import Node
from gbdtbots.notation.lines import legal_texts

TOLERANCE = 1e-4


class InvariantError(Exception):
    pass


def require(holds: Any, complaint: str) -> None:
    if not holds:
        raise InvariantError(complaint)


def require_array(array: Any, method: str, dtype: Any, shape: tuple[int, ...]) -> None:
    found = f"{array.dtype} of shape {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
    wanted = f"{np.dtype(dtype)} of shape {shape}"
    require(found == wanted, f"{method} must return an array of {wanted}, not {found}.")


def fresh(states: States) -> States:
    """The same states, without the answers that the plain-Python adapter remembers."""
    if states.dtype != object:
        return states.copy()
    return as_states(copy(state) if isinstance(state, Node) else state for state in states)


def portrait(game: Game, state: States) -> tuple[Any, ...]:
    """All that shows of one state."""
    state = fresh(state)
    mover = int(game.movers(state)[0])
    features = game.position_features(state).tobytes() if mover >= 0 else b""
    return (
        mover,
        sorted(legal_texts(game, state)),
        game.returns(state).tolist(),
        game.text_board(state),
        features,
    )


def singly(states: States) -> list[States]:
    return [states[index : index + 1] for index in range(len(states))]


def _unfinished(game: Game, states: States) -> States:
    return states.compress(game.movers(states) != OVER)


def _decisions(game: Game, states: States) -> States:
    return states[game.movers(states) >= 0]


def check_declarations(game: Game) -> None:
    require(game.seats >= 1 and game.max_plies >= 1, "seats and max_plies must be 1 or more.")
    require(game.return_range[0] < game.return_range[1], "return_range must be (worst, best).")
    for kind, columns in (("position", game.position_columns), ("move", game.move_columns)):
        names = [column.name for column in columns]
        require(names, f"The game needs at least one {kind} feature.")
        if len(set(names)) < len(names):
            raise InvariantError(f"Two {kind} features are called '{max(names, key=names.count)}'.")
        for column in columns:
            require(
                re.fullmatch(r"\w+", column.name), f"'{column.name}' may hold only letters, digits and _."
            )
            ascending = len(column.bins) < 256 and (np.diff(column.bins) > 0).all()
            require(ascending, f"The bins of '{column.name}' must be at most 255 ascending numbers.")


def check_legality(game: Game, states: States) -> None:
    movers = game.movers(states)
    require_array(movers, "movers", np.int8, (len(states),))
    require(((movers >= OVER) & (movers < game.seats)).all(), f"The mover must be a seat below {game.seats}.")
    require(game.has_chance or CHANCE not in movers, "Chance moves, so set has_chance = True.")
    if len(going := states[movers != OVER]):
        legal = game.legal_moves(going)
        require_array(legal.offsets, "legal_moves (offsets)", np.int32, (len(going) + 1,))
        require_array(legal.moves, "legal_moves (moves)", np.int32, (int(legal.offsets[-1]),))
        require((np.diff(legal.offsets) > 0).all(), "The game is not over, but there is no legal move.")
        require((legal.moves >= 0).all(), "A legal move has a negative number.")
        distinct = set(zip(legal.owners().tolist(), legal.moves.tolist(), strict=True))
        require(len(distinct) == len(legal.moves), "legal_moves lists a move twice.")
    if len(chance := states[movers == CHANCE]):
        outcomes = game.legal_moves(chance)
        weights = game.chance_weights(chance, outcomes)
        require_array(weights, "chance_weights", np.float32, outcomes.moves.shape)
        totals = np.add.reduceat(weights, outcomes.offsets[:-1])
        usable = np.isfinite(weights).all() and (weights >= 0).all() and (totals > 0).all()
        require(usable, "The probabilities of chance must be zero or more, and not all zero.")


def check_successors(game: Game, states: States) -> None:
    if len(states := _unfinished(game, states)):
        legal = game.legal_moves(states)
        children = game.apply(states[legal.owners()], legal.moves)
        require_array(children, "apply", states.dtype, legal.moves.shape)
        check_outcomes(game, children)


def check_outcomes(game: Game, states: States) -> None:
    returns, over = game.returns(states), game.movers(states) == OVER
    require_array(returns, "returns", np.float32, (len(states), game.seats))
    require(not returns[~over].any(), "The returns must be zero until the game is over.")
    low, high = game.return_range
    slack = TOLERANCE * (high - low)
    # With two seats, a search takes one seat's value for the opposite of the other's.
    total = low + high if game.seats == 2 else 0
    for result in returns[over].tolist():
        inside = all(low - slack <= value <= high + slack for value in result)
        require(inside, f"The outcome {result} is outside return_range {game.return_range}.")
        balanced = not game.zero_sum or abs(sum(result) - total) <= slack
        require(
            balanced, f"The outcome {result} does not add up to {total}. Mend it, or set zero_sum = False."
        )


def check_notation(game: Game, states: States) -> None:
    if not len(states := _unfinished(game, states)):
        return
    legal = game.legal_moves(states)
    owners = states[legal.owners()]
    texts = game.move_texts(owners, legal.moves)
    found = game.find_moves(owners, texts)
    require_array(found, "find_moves", np.int32, legal.moves.shape)
    for index in np.flatnonzero(found != legal.moves):
        raise InvariantError(
            f"Move {legal.moves[index]} is written '{texts[index]}', but read as {found[index]}."
        )
    for text in dict.fromkeys(texts):
        require(
            game.split_moves(text) == [text], f"'{text}' is not read as one move. Use no spaces or commas."
        )
    unknown = game.find_moves(states, ["no?such?move"] * len(states))
    require((unknown == -1).all(), "find_moves must give -1 for text that names no move.")


def check_features(game: Game, states: States) -> None:
    if not len(states := _decisions(game, states)):
        return
    legal = game.legal_moves(states)
    for method, codes, shape in (
        ("position_features", game.position_features(states), (len(game.position_columns), len(states))),
        ("move_features", game.move_features(states, legal), (len(game.move_columns), len(legal.moves))),
    ):
        require_array(codes, method, np.uint8, shape)
        require(codes.flags.c_contiguous, f"{method} must be C-contiguous. Use np.ascontiguousarray.")
    guesses = game.heuristic(states)
    require_array(guesses, "heuristic", np.float32, (len(states),))
    require((np.abs(guesses) <= 1).all(), f"The heuristic must lie from -1 to 1, but gives {guesses}.")


def check_batches(game: Game, states: States) -> None:
    def last_moves(batch: States) -> Any:
        legal = game.legal_moves(batch)
        return legal.moves[legal.offsets[1:] - 1]

    def after_last_moves(batch: States) -> Any:
        return np.array([game.text_board(child) for child in singly(game.apply(batch, last_moves(batch)))])

    decisions = _decisions(game, states)
    questions: dict[str, tuple[States, Callable[[States], Any]]] = {
        "movers": (states, game.movers),
        "returns": (states, game.returns),
        "solve": (states, lambda batch: np.nan_to_num(game.solve(batch).values, nan=2)),
        "legal_moves": (decisions, lambda batch: game.legal_moves(batch).moves),
        "apply": (decisions, after_last_moves),
        "heuristic": (decisions, game.heuristic),
        "position_features": (decisions, lambda batch: game.position_features(batch).T),
        "move_features": (decisions, lambda batch: game.move_features(batch, game.legal_moves(batch)).T),
    }
    for method, (batch, ask) in questions.items():
        if len(batch):
            same = np.array_equal(ask(batch), np.concatenate([ask(state) for state in singly(batch)]))
            require(same, f"{method} answers differently for a state alone and in a batch.")
    if len(decisions):
        legal = game.legal_moves(decisions)
        one_each = MoveLists(np.arange(len(decisions) + 1, dtype=np.int32), last_moves(decisions))
        among_all = game.move_features(decisions, legal)[:, legal.offsets[1:] - 1]
        same = np.array_equal(game.move_features(decisions, one_each), among_all)
        require(same, "move_features describes a move differently alone and among the other legal moves.")


def check_symmetries(game: Game, states: States) -> None:
    for symmetry in range(game.symmetries):
        images = game.transform(states, symmetry)
        require_array(images, "transform", states.dtype, states.shape)
        name = f"Symmetry {symmetry}"
        require(np.array_equal(game.movers(images), game.movers(states)), f"{name} changes the mover.")
        require(np.array_equal(game.returns(images), game.returns(states)), f"{name} changes the outcome.")
        going = game.movers(states) != OVER
        for turn, (state, image) in enumerate(zip(singly(states[going]), singly(images[going]), strict=True)):
            moves = game.legal_moves(state).moves
            mapped = game.transform_moves(state.repeat(len(moves)), moves, symmetry)
            same = sorted(mapped) == sorted(game.legal_moves(image).moves)
            require(same, f"{name} does not map the legal moves onto those of the transformed position.")
            if symmetry == 0:
                same = np.array_equal(mapped, moves) and game.text_board(image) == game.text_board(state)
                require(same, "Symmetry 0 must change nothing.")
                continue
            moved_first = game.transform(game.apply(state.repeat(len(moves)), moves), symmetry)
            moved_last = game.apply(image.repeat(len(moves)), mapped)
            for index in range(len(moves)) if len(states) == 1 else [turn * 7 % len(moves)]:
                one = slice(index, index + 1)
                if moved_first[one].tobytes() == moved_last[one].tobytes():
                    continue
                same = portrait(game, moved_first[one]) == portrait(game, moved_last[one])
                text = game.move_texts(state, moves[one])[0]
                require(
                    same, f"{name} and the move {text} give different positions when done in either order."
                )


def check_solutions(game: Game, states: States) -> None:
    values, plies = game.solve(states)
    require_array(values, "solve (values)", np.float32, (len(states),))
    require_array(plies, "solve (plies)", np.int16, (len(states),))
    movers = game.movers(states)
    over = movers == OVER
    agrees = np.allclose(values[over], game.scaled(game.returns(states[over])[:, 0]), atol=TOLERANCE)
    require(agrees and not plies[over].any(), "solve must give a finished game its result and 0 plies.")
    for index in np.flatnonzero((movers >= 0) & ~np.isnan(values)):
        state, sign = states[index : index + 1], 1 if movers[index] == 0 else -1
        moves = game.legal_moves(state).moves
        replies = game.solve(game.apply(state.repeat(len(moves)), moves))
        value, reached = sign * values[index], sign * replies.values
        claim = f"solve gives the mover {value:g}"
        require(not (reached > value + TOLERANCE).any(), f"{claim}, but a move leads to a better result.")
        keeps = np.abs(reached - value) <= TOLERANCE
        require(keeps.any() or np.isnan(reached).any(), f"{claim}, but every move leads to a worse result.")
        if value > 0:
            nearer = (keeps & (replies.plies < plies[index])).any()
            require(nearer, f"{claim} in {plies[index]} plies, but no move leads to a quicker solved win.")


def _overlapping(targets: Sequence[Target]) -> list[list[int]]:
    """The places of each two whose boxes overlap."""
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in targets]).reshape(-1, 4)
    overlap = np.ones((len(targets), len(targets)), np.bool_)
    for start, length in (boxes.T[0::2], boxes.T[1::2]):
        overlap &= (
            np.minimum.outer(start + length, start + length) - np.maximum.outer(start, start) > TOLERANCE
        )
    return np.argwhere(np.triu(overlap, 1)).tolist()


def check_display(game: Game, states: States) -> None:
    for state in singly(states):
        require(isinstance(game.text_board(state), str), "text_board must return a string.")
        require(isinstance(game.ending(state), str), "ending must return a string.")
        if (board := game.draw(state)) is None or game.movers(state)[0] == CHANCE:
            continue
        targets, legal = [target.move for target in board.targets], legal_texts(game, state)
        odd = " ".join(sorted(set(targets) - set(legal))[:8])
        require(not odd, f"The targets of draw must be legal moves, and these are not: {odd}")
        require(len(targets) == len(set(targets)), "draw gives one move several targets.")
        for places in _overlapping(board.targets):
            first, second = (board.targets[place] for place in places)
            if first.source == second.source:
                raise InvariantError(f"The targets of {first.move} and {second.move} overlap.")


STATE_CHECKS: tuple[tuple[str, Callable[[Game, States], None]], ...] = (
    ("outcomes", check_outcomes),
    ("legality", check_successors),
    ("notation", check_notation),
    ("features", check_features),
    ("batches", check_batches),
    ("symmetries", check_symmetries),
    ("solve", check_solutions),
    ("display", check_display),
)
