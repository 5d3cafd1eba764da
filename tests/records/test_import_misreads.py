"""Files in which some lines are legal by chance."""

import pytest

FIRST, SECOND, DRAWN = [1, -1], [-1, 1], [0, 0]
GOMOKU = "mnk:m=15,n=15,k=5"


def games(stored):
    return ["".join(replay.moves) for replay in stored()]


@pytest.mark.parametrize(
    "text",
    [
        "44455 2\n4453 1\n44 12\n4 -1\n",
        "44455\t2\n4453\t1\n44\t-12\n4\t1\n",
        "4 4 4 5 5,2\n4 4 5 3,1\n4 4,3\n4,0\n",
        "44455 0.5\n4453 2.5\n44 1.0\n4 -0.25\n",
        "44455 1 2 3\n4453 -1 0 1\n44 2 2 2\n4 1 1 1\n",
        "moves score\n44455 2\n4453 1\n44 12\n4 1\n",
    ],
)
def test_a_column_of_scores_is_ignored_and_that_is_said(bring, stored, text):
    report = bring(text)
    assert games(stored) == ["44455", "4453", "44", "4"]
    (note,) = report["notes"]
    assert "ignored" in note and report["without_result"] == 4


@pytest.mark.parametrize("line", ["44455 2", "4453\t1", "17 4453", "4 4 5 3;1", "4 4 5 3 2.5", "4453?? 2"])
def test_a_number_beside_the_moves_of_one_line_is_never_a_move(bring, stored, line):
    report = bring(f"11\n22\n{line}\n33\n")
    assert games(stored) == ["11", "22", "33"]
    assert "--moves-column" in report["rejected"][0]["reason"]


@pytest.mark.parametrize(
    "line", ["44 53 21 1", "4453211,1-0", "4453211 resign", "4 4 $1 5 (6) 3 2 1 1", "4 4, 5 3, 2 1, 1"]
)
def test_digits_in_even_groups_are_all_moves(bring, stored, line):
    bring(line)
    assert games(stored) == ["4453211"]


def test_a_solvers_results_are_not_taken_for_winners(cli, stored, outside_data):
    out = cli(
        "import", "connect_four", "gbdt", outside_data / "connect_four" / "begin_easy.tsv", status=1
    ).out
    assert "does not say which seat won" in out and stored() == []


@pytest.mark.parametrize(
    ("env", "text", "cause"),
    [
        ("connect_four", "3 2 3 2 3 2 3\n0 1 0 1 0 1 0\n", "--from-zero"),
        ("connect_four", "3232\n" * 600 + "330\n", "--from-zero"),
        ("connect_four", '{"moves": [3, 2]}\n{"moves": [3, 0]}\n', "--from-zero"),
        (GOMOKU, "h7 h8\na0 b1\n", "--from-zero"),
        ("connect_four", "4 4 5 1\n4 4 3 -1\n", "a score such as '-1'"),
        ("connect_four", "12121211\n23232321\n34343431\n4451\n", "follows the last move"),
        (GOMOKU, "h8 h9\nh8 q3\nh8 r17\nh8 s4\n", "board size"),
        ("quoridor", "e8 e2\ne8 d1\nd9 e2\nd4h d6h\n", "another side"),
        ("connect_four", "moves,winner\n1212121,second\n2323232,second\n44,first\n", "other way round"),
        ("connect_four", "1212121 0-1\n2323232 0-1\n44 1-0\n", "other way round"),
        (
            GOMOKU,
            "".join(f"h8 j{row} k{row} j{row + 1}\n" for row in [*range(1, 14)] * 2),
            "skip that letter",
        ),
        (GOMOKU, "h8\nh9\ni8\n", "Every game has one move"),
    ],
    ids=lambda value: value[:20],
)
def test_when_much_of_a_file_fails_in_one_way_none_of_it_is_imported(bring, stored, env, text, cause):
    report = bring(text, env=env, status=1)
    assert cause in report["rejected"][0]["reason"] and report["rejected"][0]["line"] is None
    assert report["held_back"] > 0 and stored() == []
    assert bring(text, "--keep-legal", env=env)["games"] > 0


def test_a_file_is_held_back_alone_and_files_of_one_game_together(cli, stored, tmp_path):
    files = {"a.txt": "33\n30\n", "b.txt": "44\n47\n", "c/1.txt": "22\n", "c/2.txt": "20\n"}
    for name, text in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    assert "Held back with their files: 2." in cli("import", "connect_four", "gbdt", tmp_path / "in").out
    assert games(stored) == ["44", "47"]


def test_one_slip_spoils_only_its_own_line(bring):
    assert bring("".join(f"7{a}{b}\n" for a in "1234" for b in "1234") + "40\n")["games"] == 16


@pytest.mark.parametrize(
    ("env", "text", "moves"),
    [("connect_four", "3 2 3\n0106 1-0\n", ["434", "1217"]), (GOMOKU, "a0h9", ["a1h10"])],
)
def test_from_zero_moves_every_game(bring, stored, env, text, moves):
    bring(text, "--from-zero", env=env)
    assert games(stored) == moves


def test_finished_games_show_that_2_is_a_draw(bring, stored):
    bring("winner,moves\n0,1212121\n1,44\n2,45\n", name="a.csv")
    assert [replay.returns for replay in stored()] == [FIRST, SECOND, DRAWN]


def test_among_margins_a_1_or_2_names_no_player(bring):
    assert bring("moves,result\n44,2\n45,1\n46,17\n47,-5\n", name="a.csv", status=1)["unclear"] == 4


def test_a_game_with_colours_knows_who_moves_first(bring, stored):
    bring("white,black,winner,moves\nBo,Ada,black,h8 h9\n", name="a.csv", env=GOMOKU)
    assert (stored()[0].players, stored()[0].returns) == (["Ada", "Bo"], FIRST)


def test_a_result_that_the_last_words_contradict_is_rejected(bring):
    report = bring("moves,winner\n445 resign,second\n", name="a.csv", status=1)
    assert "its last words say" in report["rejected"][0]["reason"]


def test_ignored_columns_are_named_and_an_option_names_the_result(cli, bring, stored, tmp_path):
    (tmp_path / "a.csv").write_text("id,moves,won_by\n1,44,second\n")
    err = cli("import", "connect_four", "gbdt", tmp_path / "a.csv").err
    assert "id, won_by" in err and "--result-column" in err
    bring("id,line,won_by\n1,45,second\n", "--moves-column=Line", "--result-column=won_by", name="a.csv")
    bring("7 46 second\n", "--moves-column=2", "--result-column=3")
    assert [replay.returns for replay in stored()] == [None, SECOND, SECOND]


@pytest.mark.parametrize(
    ("table", "words", "message"),
    [
        ("id,line\n1,4\n", (), "Its columns are id, line"),
        ("moves,won_by\n44,first\n", ("--result-column=wonn",), "one of: moves, won_by"),
    ],
)
def test_a_missing_column_lists_those_that_there_are(bring, table, words, message):
    assert message in bring(table, *words, name="a.csv", status=1)["rejected"][0]["reason"]


def test_a_year_in_a_title_is_no_sign_of_counting_from_0(bring):
    assert bring("2024 season\n44\n45\n")["games"] == 2


def test_a_sign_after_the_winner_is_not_dropped(bring):
    assert bring("moves,winner\n1212121,1\n44,1-\n", name="a.csv")["games"] == 1


def test_positions_with_scores_are_refused(cli, tmp_path):
    (tmp_path / "a.txt").write_text("44455 2\n")
    finished = cli("analyze", "connect_four", "gbdt-1", "--positions", tmp_path / "a.txt", status=2)
    assert "several columns" in finished.err


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ("moves,sequence\n4,4453\n12,445566112233\n", "--moves-column sequence"),
        ("game,ply,move\n1,1,4\n1,2,4\n", "Its columns are game, ply, move"),
    ],
)
def test_columns_that_count_are_not_taken_for_moves(bring, table, advice):
    assert advice in bring(table, status=1)["rejected"][0]["reason"]


def test_a_colour_in_the_last_words_is_the_games_usual_one(bring, stored):
    bring("h8 h9 white resigns\nh8 i8 black wins\nh8 j8 W+R\n", env=GOMOKU)
    assert [replay.returns for replay in stored()] == [FIRST, FIRST, SECOND]
