import csv

import pytest

FIRST, SECOND, DRAWN = [1, -1], [-1, 1], [0, 0]


@pytest.mark.parametrize(
    "table",
    [
        "player1,player2,winner,moves\nAda,Bo,Ada,1212121\nBo,Ada,Ada,44\n",
        "\ufeffPlayer 1;Player 2;Winner;Moves\r\nAda;Bo;first;1212121\r\n;;;\r\nBo;Ada;ADA;4,4\r\n",
        "sep=\t\nMoves\n\nmoves\twinner_seat\tplayer_0\tplayer_1\t\n1212121\t0\tAda\tBo\t\n44\t1.0\tBo\tAda\n",
        'Second, First, Result, Moves\nBo, Ada, 1-0, "1, 2, 1, 2,\n1, 2, 1"\n# a "note\nAda, Bo, 0-1, 4 4\n',
        "#,Red,Yellow,winner,moves\n1,Ada,Bo,red,1,2,1,2,1,2,1\n2,Bo,Ada,Yellow,4,4\n",
        "p1|p2|winner|moves\nAda|Bo|p1|1212121\nmoves|p1|p2|winner\n'44|Bo|Ada|p2\n",
    ],
)
def test_tables_as_people_save_them_give_the_same_games(bring, stored, table):
    assert bring(table, name="games.csv")["rejected"] == []
    assert [("".join(replay.moves), replay.players, replay.returns) for replay in stored()] == [
        ("1212121", ["Ada", "Bo"], FIRST),
        ("44", ["Bo", "Ada"], SECOND),
    ]


@pytest.mark.parametrize(
    ("first_won", "label", "returns"),
    [
        ("0", "1", SECOND),
        ("1", "1", FIRST),
        ("1", "2", SECOND),
        ("1", "-1", SECOND),
        ("black", "Black", FIRST),
        ("black", "white", SECOND),
        ("X", "o", SECOND),
        ("0", "Draw", DRAWN),
        ("0", "", None),
    ],
)
def test_finished_games_show_how_winners_are_written(bring, stored, first_won, label, returns):
    bring(f"moves,winner\n44,{label}\n1212121,{first_won}\n", name="games.csv")
    assert [replay.returns for replay in stored()] == [returns, FIRST]


@pytest.mark.parametrize(("heading", "label"), [("winner", "Ada"), ("winner", "white"), ("result", "1")])
def test_a_result_that_cannot_be_read_is_not_guessed(bring, heading, label):
    report = bring(f"moves,{heading}\n44,{label}\n", name="games.csv", status=1)
    assert "does not say which seat won" in report["rejected"][0]["reason"]


def test_a_broken_row_spoils_only_itself(bring, stored):
    table = 'moves,winner,note\n"11,,\n22,,"ok"\n3,3,4,4\n,0\n1212121,second\n55,,a "b" c\n66,,"a" b\n'
    report = bring(table, name="games.csv")
    assert ["".join(replay.moves) for replay in stored()] == ["22", "55", "66"]
    causes = {2: "quote", 4: "more cells", 5: "no moves", 6: "its moves end in"}
    assert [each["line"] for each in report["rejected"]] == list(causes)
    assert all(causes[each["line"]] in each["reason"] for each in report["rejected"])


def test_a_lone_player_column_keeps_its_seat_and_names_are_tidied(bring, stored):
    bring("player2,moves\nAda\u00a0Le\u0301\x00,45\n", "--player", "ADA LÉ", name="a.csv")
    assert (stored()[0].players, stored()[0].policies) == (["unknown", "Ada Lé"], [None, {"5": 1}])


def test_a_game_above_the_header_is_not_taken_for_a_title(bring):
    (rejected,) = bring("2024 season\n1212121\nmoves\n44\n")["rejected"]
    assert (rejected["line"], "above the table's header" in rejected["reason"]) == (2, True)


def test_only_the_named_player_teaches_the_policy(bring, stored):
    bring("player1,player2,moves\nAda,Bo,123\nBo,Ada,45\nBo,Cy,1212121\n", "--player", "ada", name="a.csv")
    assert [replay.policies for replay in stored()] == [
        [{"1": 1}, None, {"3": 1}],
        [None, {"5": 1}],
        [None] * 7,
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [("player1,player2,moves\nalice,bob,12\n", "Did you mean 'alice'"), ("moves\n12\n", "name no players")],
)
def test_a_player_who_is_in_no_game_imports_nothing(cli, stored, tmp_path, table, message):
    (tmp_path / "a.csv").write_text(table)
    assert (
        message in cli("import", "connect_four", "gbdt", tmp_path / "a.csv", "--player=alise", status=2).err
    )
    assert stored() == []


def test_all_engine_games_import_as_the_file_stands(cli, stored, outside_data):
    path = outside_data / "quoridor" / "engine_games.tsv"
    cli("import", "quoridor", "gbdt", path)
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 54
    assert [(" ".join(replay.moves), str(replay.returns.index(1))) for replay in stored()] == [
        (row["moves"], row["winner_seat"]) for row in rows
    ]
