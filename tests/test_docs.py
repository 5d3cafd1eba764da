"""The commands that the docs show are read by the real command line, and the README's are run."""

import io
import re
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
from typer.main import get_command

from gbdtbots.cli.app import app

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("species/pretrained/*/README.md"))]
CODE_BLOCK = re.compile(r"^```.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?:\$ )?(?:gbdtbots |python -m gbdtbots(?:\.| ))(.*)")
ROOT_COMMAND = get_command(app)


def words_of(texts):
    """The arguments of each text that calls gbdtbots, up to any pipe or redirection."""
    calls = [shlex.split(call[1], comments=True) for text in texts if (call := CALL.match(text.strip()))]
    return [list(takewhile(lambda word: word not in ("|", "<", ">"), words)) for words in calls]


def whole_commands(page):
    blocks = CODE_BLOCK.findall(page.read_text("utf-8"))
    return words_of("\n".join(blocks).replace("\\\n", " ").splitlines())


def commands_in_sentences(page):
    spans = re.findall(r"`([^`]+)`", CODE_BLOCK.sub("", page.read_text("utf-8")))
    return words_of(span.replace("\n", " ") for span in spans)


def each(commands):
    cases = [
        pytest.param(words, id=" ".join([page.stem, *words])) for page in PAGES for words in commands(page)
    ]
    assert cases
    return pytest.mark.parametrize("words", cases)


def parse(words):
    ROOT_COMMAND.commands[words[0]].make_context(words[0], words[1:])


@each(whole_commands)
def test_a_command_in_a_code_block_is_a_whole_and_valid_call(words):
    parse(words)


@each(commands_in_sentences)
def test_a_command_in_a_sentence_has_the_options_that_it_names(words):
    """A sentence may leave arguments out, or write a placeholder for a number."""
    command = ROOT_COMMAND if words[0].startswith("-") else ROOT_COMMAND.commands[words[0]]
    known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize(
    ("call", "complaint"),
    [("pack mine.py gbdt-best --standalone", "output"), ("train quoridor gbdt --minuets 5", "minuets")],
)
def test_parsing_alone_finds_a_wrong_call(call, complaint):
    with pytest.raises(Exception, match=complaint):
        parse(call.split())


def test_the_readmes_commands_run_in_their_order_on_small_budgets(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = {  # Of an option that is given twice, the last counts.
        "train": tiny,
        "match": ["--games=2", "--simulations=8", "--workers=1"],
        "analyze": ["--simulations=8"],
        "balance": ["--games=4", "--simulations=8", "--workers=1"],
    }
    for words in whole_commands(README):
        if words[0] != "serve":  # which runs until it is stopped, and is tested in tests/web
            monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
            cli(*words, *small.get(words[0], []), *(["--minutes=0.02"] if "--minutes" in words else []))
    code = "import bot; assert bot.choose('', move_time_ms=10) in bot.legal_moves('')"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_no_install_command_asks_an_index_for_the_project():
    files = [*PAGES, *ROOT.glob("gbdtbots/**/*.py")]
    by_name = re.compile(r"pip install (-\S+ )*['\"]?gbdtbots")
    assert [file for file in files if by_name.search(file.read_text("utf-8"))] == []
