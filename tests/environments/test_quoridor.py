import csv
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from gbdtbots.game import OVER, IllegalMoveError, MoveLists, UsageError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts, read_move

GAME = load_game("quoridor")
SMALLER = [load_game("quoridor:size=5,walls=3"), load_game("quoridor:size=7,walls=8")]
SIZES = pytest.mark.parametrize("game", [GAME, *SMALLER], ids=lambda game: game.name)
SHUFFLE = "d1 d9 e1 e9 "


def after(line):
    return follow(GAME, line.split())[0]


def play(state, text, game=GAME):
    return game.apply(state, game.find_moves(state, [text]))


def flipped(text, size=9):
    return f"{text[0]}{size + (not text[2:]) - int(text[1])}{text[2:]}"


def square_of(text):
    return int(text[1]) - 1, ord(text[0]) - ord("a")


def pawns_of(state, game=GAME):
    fields = game.position_fields()
    return list(
        zip(*(fields[name](state)[0].tolist() for name in ("pawn_rows", "pawn_columns")), strict=True)
    )


def random_game(seed, plies=120, game=GAME):
    """Yields (state, moves so far). The pawns seek each other, so that jumps are common."""
    random, state, line = np.random.default_rng(seed), game.start(1), []
    wall_rate = random.choice([0.15, 0.4, 0.8])
    while game.movers(state)[0] != OVER and len(line) < plies:
        yield state, line
        texts = list(legal_texts(game, state))
        steps, walls = [t for t in texts if not t[2:]], [t for t in texts if t[2:]]
        other = pawns_of(state, game)[1 - len(line) % 2]
        choices = walls if walls and random.random() < wall_rate else steps
        apart = np.abs(np.array([square_of(text) for text in choices]) - other).sum(axis=1)
        text = choices[np.argmin(apart + random.random(len(choices)) * random.choice([1, 4, 30]))]
        state, line = play(state, text, game), [*line, text]


@pytest.fixture(scope="module")
def positions():
    return [position for seed in range(12) for position in list(random_game(seed, 60))[seed % 7 :: 7]]


def neighbours_given(walls, size=9):
    cut = set()
    for wall in walls:
        row, column = square_of(wall)
        for k in 0, 1:
            if wall[2] == "h":
                cut.add(((row, column + k), (row + 1, column + k)))
            else:
                cut.add(((row + k, column), (row + k, column + 1)))
    neighbours = {square: [] for square in product(range(size), repeat=2)}
    for row, column in neighbours:
        for other in (row + 1, column), (row, column + 1):
            if other in neighbours and ((row, column), other) not in cut:
                neighbours[row, column].append(other)
                neighbours[other].append((row, column))
    return neighbours


def distances(neighbours, seat):
    last = max(neighbours)[0]
    found = {(0 if seat else last, column): 0 for column in range(last + 1)}
    queue = deque(found)
    while queue:
        square = queue.popleft()
        for other in neighbours[square]:
            if other not in found:
                found[other] = found[square] + 1
                queue.append(other)
    return found


def area_of(neighbours, pawn, steps):
    """The squares that a pawn can reach before its goal."""
    area = [pawn]
    for square in area:
        area += [other for other in neighbours[square] if steps[other] and other not in area]
    return area


def named(columns, codes):
    return {column.name: row.astype(int) - column.offset for column, row in zip(columns, codes, strict=True)}


def position_values(states, game=GAME):
    return named(game.position_columns, game.position_features(states))


def move_values(states, moves, game=GAME):
    return named(game.move_columns, game.move_features(states, moves))


@SIZES
def test_legal_moves_and_results_equal_openspiels(game):
    size = game.size
    spiel = pytest.importorskip("pyspiel").load_game(
        "quoridor", {"board_size": size, "wall_count": game.walls}
    )
    straight_jumps = diagonal_jumps = 0
    for seed in range(60):
        peer = spiel.new_initial_state()
        for state, line in random_game(seed, min(120, 4 * size * size - 2), game):
            if line:
                peer.apply_action(peer.string_to_action(flipped(line[-1], size)))
            texts = list(legal_texts(game, state))
            assert set(texts) == {flipped(peer.action_to_string(a), size) for a in peer.legal_actions()}, line
            for text in texts[:5]:
                ended = peer.child(peer.string_to_action(flipped(text, size)))
                assert game.returns(play(state, text, game))[0].tolist() == ended.returns()
            assert sorted(texts, key=len) == texts
            pawn = pawns_of(state, game)[len(line) % 2]
            strides = [sorted(np.abs(np.subtract(square_of(t), pawn))) for t in texts if not t[2:]]
            straight_jumps += strides.count([0, 2])
            diagonal_jumps += strides.count([1, 1])
    assert min(straight_jumps, diagonal_jumps) > 100


def test_move_counts_from_the_start():
    states = GAME.start(1)
    for expected in 131, 16_677:
        lists = GAME.legal_moves(states)
        states = GAME.apply(states[lists.owners()], lists.moves)
        assert len(states) == expected
    assert len(GAME.legal_moves(states).moves) == 2_062_264


def test_engine_games_replay_with_the_right_winner(outside_data):
    text = (outside_data / "quoridor" / "engine_games.tsv").read_text()
    records = list(csv.DictReader(text.splitlines(), delimiter="\t"))
    assert len(records) == 54
    for record in records:
        assert GAME.returns(after(record["moves"])).tolist() == [
            [[1, -1], [-1, 1]][int(record["winner_seat"])]
        ]


def test_the_last_ply_draws_unless_it_reaches_the_goal():
    drawn = after(SHUFFLE * 50)
    assert GAME.movers(drawn)[0] == OVER
    assert GAME.solve(drawn).values[0] == 0
    assert "200 plies" in GAME.ending(drawn)
    won = after(SHUFFLE * 46 + "d1 e8 c1 e7 d1 e6 c1 e5 d1 e4 c1 e3 d1 e2 c1 e1")
    assert GAME.returns(won).tolist() == [[-1, 1]]
    assert GAME.solve(won).values[0] == -1
    assert GAME.ending(won) == ""


@pytest.mark.parametrize(
    ("line", "move", "reason"),
    [
        ("e3h", "e3h", "already there"),
        ("e3h", "e3v", "crosses the wall e3h"),
        ("e3h", "f3h", "overlaps the wall e3h"),
        ("h7v", "h8v", "overlaps the wall h7v"),
        (
            "a1h c1h a3h c3h a5h c5h a7h c7h f3h h3v f5h h5v f7h h7v a2v c2v a4v c4v a6v c6v",
            "g1h",
            "no walls",
        ),
        ("d1v e1v", "e2h", "pawn on e1 no path"),
        ("d8v e8v", "e7h", "pawn on e9 no path"),
        ("e1h e8", "e2", "wall is in the way"),
        ("", "e3", "one square"),
        ("e2 e8 e3 e7 e4 e6 e5", "e5", "other pawn stands there"),
        ("e2 e8 e3 e7 e4 e6 e5", "d5", "diagonally only"),
        ("e2 e8 e3 e7 e4 e6 e5 a1h e4h", "e4", "way of the jump"),
    ],
)
def test_an_illegal_move_is_explained(line, move, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        read_move(GAME, after(line), move)


@SIZES
def test_paths_and_delays_equal_a_breadth_first_search(game):
    longest_delay = 0
    for state, line in (
        each for seed in range(12) for each in list(random_game(seed, 60, game))[seed % 7 :: 7]
    ):
        walls, pawns, mover = [text for text in line if text[2:]], pawns_of(state, game), len(line) % 2
        stocked = state.copy()
        stocked["stocks"] = 1
        texts = list(legal_texts(game, stocked))
        position, moves = (
            position_values(stocked, game),
            move_values(stocked, game.legal_moves(stocked), game),
        )
        boards = {text: neighbours_given([*walls, text], game.size) for text in texts if text[2:]}
        changes = {}
        for side, seat in ("own", mover), ("opponent", 1 - mover):
            steps = distances(neighbours_given(walls, game.size), seat)
            length = steps[pawns[seat]]
            delays = {text: distances(board, seat)[pawns[seat]] - length for text, board in boards.items()}
            walks = {t: (steps[square_of(t)] - length) * (seat == mover) for t in texts if not t[2:]}
            changes[side] = np.array([(walks | delays)[text] for text in texts])
            ranked = sorted([*delays.values(), 0, 0], reverse=True)
            assert position[f"{side}_path"] == state["paths"][0, seat] == length
            assert [position[f"{side}_worst_delay"], position[f"{side}_second_delay"]] == ranked[:2]
            area = area_of(neighbours_given(walls, game.size), pawns[seat], steps)
            near = [square for square in area if np.abs(np.subtract(square, pawns[seat])).sum() <= 3]
            for squares, most, mean in (
                (area, "farthest", "usual_path"),
                (near, "farthest_near", "usual_near"),
            ):
                lengths = [steps[square] for square in squares]
                assert position[f"{side}_{most}"] == max(lengths)
                assert position[f"{side}_{mean}"] == 4 * sum(lengths) // len(lengths)
            assert position[f"{side}_delaying_walls"] == np.count_nonzero(ranked)
            assert moves[f"{side}_path_change"].tolist() == changes[side].tolist()
            assert moves[f"{side}_cuts"][(changes[side] > 0) & (moves["kind"] > 0)].all()
            longest_delay = max(longest_delay, ranked[0])
        assert moves["gain"].tolist() == (changes["opponent"] - changes["own"]).tolist()
        assert position["opponent_worst_loss"] == max([0, *moves["gain"][moves["kind"] > 0]])
        assert position["own_stride"] == moves["gain"][moves["kind"] == 0].max()
    assert longest_delay >= game.size


def test_a_wall_that_would_make_the_worst_threat_illegal_is_marked():
    # The first pawn stands east of d1v, where e1h would turn it aside and f1v then shut it in.
    state = after("d1v e8")
    texts, moves = list(legal_texts(GAME, state)), move_values(state, GAME.legal_moves(state))
    assert moves["own_worst_delay"][0] == 2
    assert moves["own_prevents"][texts.index("e1v")] == 2
    assert moves["own_follow_up"][texts.index("f1v")] == 60


@pytest.mark.parametrize(("stocks", "lead", "spare"), [((0, 0), 0, 0), ((2, 0), 0, 2), ((0, 1), -1, -1)])
def test_the_playout_lets_the_seat_that_is_behind_use_its_walls(stocks, lead, spare):
    # The first pawn runs in the lane west of b1v and b3v, which one more wall closes.
    state = after("d1 e8 c1 e9 b1 b1v a1 b3v")
    state["stocks"] = stocks
    position = position_values(state)
    assert position["lead"] == 0
    assert np.sign(position["playout_lead"]) == lead
    assert position["playout_spare"] == spare


def test_both_seats_see_the_same_position_alike(positions):
    states = np.concatenate([state for state, _ in positions])
    swapped = states.copy()
    for field in "horizontal", "vertical":
        swapped[field] = states[field].byteswap()
    swapped["pawns"] = (72 - states["pawns"] // 9 * 9 + states["pawns"] % 9)[:, ::-1]
    swapped["stocks"], swapped["paths"] = states["stocks"][:, ::-1], states["paths"][:, ::-1]
    swapped["ply"] ^= 1
    swapped["mover"] ^= 1
    lists = GAME.legal_moves(states)
    owners = states[lists.owners()]
    seen = GAME.find_moves(owners, [flipped(text) for text in GAME.move_texts(owners, lists.moves)])
    assert (GAME.position_features(swapped) == GAME.position_features(states)).all()
    assert (
        GAME.move_features(swapped, lists._replace(moves=seen)) == GAME.move_features(states, lists)
    ).all()
    assert (GAME.heuristic(swapped) == GAME.heuristic(states)).all()


@pytest.mark.parametrize("game", SMALLER, ids=lambda game: game.name)
def test_both_seats_of_a_smaller_board_see_the_same_position_alike(game):
    state, line = list(random_game(3, 8, game))[-1]
    swapped = game.start(1)
    swapped["ply"] = swapped["mover"] = 1
    for text in line:
        swapped = play(swapped, flipped(text, game.size), game)
    legal = game.legal_moves(state)
    seen = [flipped(text, game.size) for text in game.move_texts(state.repeat(len(legal.moves)), legal.moves)]
    other_legal = legal._replace(moves=game.find_moves(swapped.repeat(len(seen)), seen))
    assert (game.position_features(swapped) == game.position_features(state)).all()
    assert (game.move_features(swapped, other_legal) == game.move_features(state, legal)).all()


def test_a_moves_features_do_not_depend_on_which_others_are_asked_for_or_their_order(positions):
    states, rng = np.concatenate([state for state, _ in positions]), np.random.default_rng(0)
    lists = GAME.legal_moves(states)
    rows = [rng.permutation(range(a, b))[: rng.integers(1, b - a + 1)] for a, b in pairwise(lists.offsets)]
    some = MoveLists.of([lists.moves[chosen].tolist() for chosen in rows])
    assert (
        GAME.move_features(states, some) == GAME.move_features(states, lists)[:, np.concatenate(rows)]
    ).all()


def test_features_do_not_depend_on_what_was_described_before(positions):
    """So many ways are met that they take each other's places in the cache. Each thread starts with none."""
    parents = np.concatenate([state for state, _ in positions])
    legal = GAME.legal_moves(parents)
    states = GAME.apply(parents[legal.owners()], legal.moves)
    states = states[GAME.movers(states) != OVER]
    assert len(states) > 3000

    def describe(order, moves_first):
        legal = GAME.legal_moves(some := states[order])
        of_moves = GAME.move_features(some, legal) if moves_first else None
        of_positions = GAME.position_features(some)
        of_moves = GAME.move_features(some, legal) if of_moves is None else of_moves
        return of_positions[:, order.argsort()], of_moves[:, order[legal.owners()].argsort(kind="stable")]

    orders = np.arange(len(states)), np.random.default_rng(0).permutation(len(states))
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(describe, orders, (False, True))
    assert all(map(np.array_equal, first, second))


def test_mirroring_changes_only_columns_that_name_a_side_or_break_a_tie(positions):
    assert GAME.transform(after("d1 a3h b5v"), 1) == after("f1 h3h g5v")
    states = np.concatenate([state for state, _ in positions])
    mirrored, lists = GAME.transform(states, 1), GAME.legal_moves(states)
    mirrored_lists = lists._replace(moves=GAME.transform_moves(states[lists.owners()], lists.moves, 1))
    for plain, seen in (
        (position_values(states), position_values(mirrored)),
        (move_values(states, lists), move_values(mirrored, mirrored_lists)),
    ):
        for name in plain:
            if not name.startswith("playout_") and not name.endswith(
                ("_column", "two_wall_delay", "lead_after_walls", "follow_up")
            ):
                assert (plain[name] == seen[name]).all(), name


def solve_race(children, finished):
    """Backward induction. By position: (the winning seat, plies under best play)."""
    parents = {position: [] for position in [*children, *finished]}
    for position, following in children.items():
        for child in following:
            parents[child].append(position)
    open_moves = {position: len(following) for position, following in children.items()}
    results, queue = {position: (seat, 0) for position, seat in finished.items()}, deque(finished)
    while queue:
        child = queue.popleft()
        winner, plies = results[child]
        for position in parents[child]:
            open_moves[position] -= 1
            if position not in results and (position[2] == winner or not open_moves[position]):
                results[position] = winner, plies + 1
                queue.append(position)
    return results


def keys_of(states):
    return list(zip(*states["pawns"].T.tolist(), (states["ply"] & 1).tolist(), strict=True))


@SIZES
@pytest.mark.parametrize(("seed", "ply"), [(0, 40), (1, 40), (2, 40), (3, 40), (4, 188), (5, 194)])
def test_every_race_is_solved_as_by_brute_force(seed, ply, game):
    state, line = list(random_game(seed, game=game))[-1]
    board, margin = neighbours_given([text for text in line if text[2:]], game.size), 9 - game.size
    steps = [distances(board, seat) for seat in (0, 1)]
    cases = [(a, b, m) for a, b, m in product(*steps, (0, 1)) if a != b and steps[0][a] and steps[1][b]]
    states = state.repeat(len(cases))
    states["pawns"] = np.array([case[:2] for case in cases]) @ (9, 1) + 9 * margin + margin // 2
    states["paths"] = [(steps[0][a], steps[1][b]) for a, b, _ in cases]
    states["mover"] = [mover for *_, mover in cases]
    states["ply"], states["stocks"] = states["mover"] + np.int16(ply), 0
    lists = game.legal_moves(states)
    children = game.apply(states[lists.owners()], lists.moves)
    keys, child_keys = keys_of(states), keys_of(children)
    finished = {key: 1 - key[2] for key in child_keys if key[0] >= 72 or key[1] < 9 * (margin + 1)}
    truth = solve_race({key: child_keys[lists.span(i)] for i, key in enumerate(keys)}, finished)

    solution, child_solution = game.solve(states), game.solve(children)
    for index in range(len(states)):
        winner, plies = truth.get(keys[index], (None, 999))
        value, mover = solution.values[index], keys[index][2]
        assert value == (1 - 2 * winner if ply + mover + plies <= 200 else 0)
        span = lists.span(index)
        kept = (child_solution.values[span] == value) & (child_solution.plies[span] < solution.plies[index])
        assert kept.any() if winner == mover or not value else kept.all()


def test_a_race_is_solved_only_if_the_trailing_side_has_no_walls():
    states = after("d1 f9 c1 g9 b1 h9 a1 i9 a2 h9 a3 i9 a4 h9 a5 i9").repeat(3)
    states["stocks"] = [(0, 0), (5, 0), (0, 1)]
    np.testing.assert_array_equal(GAME.solve(states).values, [1, 1, np.nan])


@pytest.mark.parametrize("name", ["quoridor:size=6", "quoridor:walls=21", "quoridor:walls=-1"])
def test_a_board_or_a_stock_that_is_not_offered_is_refused(name):
    with pytest.raises(UsageError, match="Choose"):
        load_game(name)


def test_a_smaller_board_is_shown_without_its_frame():
    game = SMALLER[0]
    state = follow(game, ["a1h", "d4v"])[0]
    assert game.text_board(state).splitlines()[:-1] == [
        "5  .   .   O   . | .",
        "                 |",
        "4  .   .   .   . | .",
        "",
        "3  .   .   .   .   .",
        "",
        "2  .   .   .   .   .",
        "  -------",
        "1  .   .   X   .   .",
        "   a   b   c   d   e",
    ]
    board = game.draw(state)
    assert [target.move for target in board.targets] == list(legal_texts(game, state))
    assert all(0 <= s.x <= board.width - s.width + 1e-9 and s.y >= 0 for s in board.shapes)


def test_each_legal_move_has_its_own_click_target():
    state = after("e2 e3h")
    board = GAME.draw(state)
    assert [target.move for target in board.targets] == list(legal_texts(GAME, state))
    assert board.captions == ("10 walls left", "9 walls left")
    for a, b in combinations(board.targets, 2):
        width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(width, height) < 1e-9
    assert [GAME.text_board(state).count(mark) for mark in GAME.marks] == [1, 1]
