"""`inspect`: what a generation's models look like."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gbdtbots.cli import options
from gbdtbots.cli.destination import STANDARD_OUTPUT, Force, Page
from gbdtbots.cli.terminal import model_text
from gbdtbots.cli.terminal.output import counted, print_json
from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.game import Game
    from gbdtbots.pipeline.generation import Generation
    from gbdtbots.store.generations import GenerationFolder
    from gbdtbots.store.shards import ModelKind

UNUSED_SHOWN = 12


class Model(StrEnum):
    value = "value"
    policy = "policy"


def inspect(
    env: options.Env,
    player: options.Player,
    compare: Annotated[
        str | None, Option(metavar="PLAYER", help="Set a second generation beside this one.")
    ] = None,
    model: Annotated[
        Model | None,
        Option(case_sensitive=False, help="Only this model. A tree is by default the value model's."),
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many features to list.")] = 12,
    unused: Annotated[bool, Option("--unused", help="List every feature that no tree tests.")] = False,
    tree: Annotated[
        int | None, Option(metavar="N", help="Show one tree as rules. Trees count from 0.")
    ] = None,
    draw: Annotated[bool, Option("--draw", help="Draw the tree instead of listing its rules.")] = False,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Draw the tree into an SVG file.")] = None,
    depth: Annotated[
        int | None, Option(min=1, metavar="N", help="Draw only the tree's first N levels.")
    ] = None,
    force: Force = False,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Read a generation's models: what they look at, how they were fitted, and any one tree."""
    from gbdtbots.loading.discovery import load_game
    from gbdtbots.roster.names import find_generation
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.store.shards import MODEL_KINDS

    data = DataFolder(data_dir)
    one_tree = tree is not None or draw or svg is not None or depth is not None
    if compare and (one_tree or unused):
        raise UsageError(
            "--compare sets whole models side by side. Leave out --unused and the tree's options."
        )
    if unused and one_tree:
        raise UsageError("--unused is about whole models. Leave it out, or leave out the tree's options.")
    if json and svg == STANDARD_OUTPUT:
        raise UsageError("--json and --svg - would share standard output. Give --svg a file name.")
    game = load_game(env)
    generation = find_generation(game, player, data)
    kinds = [kind for kind in MODEL_KINDS if model in (None, kind)]
    if one_tree:
        page = Page(svg, game.name, force) if svg else None
        _one_tree(generation, kinds[0], tree or 0, draw or depth is not None, depth, page, json)
    elif compare:
        _compare(game, generation, find_generation(game, compare, data), kinds, top, json)
    else:
        _overview(game, generation, kinds, top, unused, json)
        if not json and generation.folder:
            first = generation.folder.info(kinds[0]).first_own_tree
            words = ["inspect", env, player, *(["--model", model] if model else []), "--tree", str(first)]
            print(f"\nRead a tree: {data.command(*words)}")
        elif not json:
            species = generation.name.rpartition("-")[0]
            print(f"Train one that has: {data.command('train', env, species, '6')}")


def _overview(
    game: "Game", generation: "Generation", kinds: list["ModelKind"], top: int, unused: bool, json: bool
) -> None:
    from gbdtbots.models.summary import summarize

    folder = generation.folder
    models = {kind: summarize(game, folder, kind) for kind in kinds} if folder else {}
    if json:
        print_json({"game": game.name, "player": generation.name, "trained": bool(folder), "models": models})
    elif folder is None:
        print(f"{generation.name} is the untrained generation, which has no trees.")
    else:
        print(f"{generation.name} of {game.name}, in {folder.path}")
        for kind, summary in models.items():
            model_text.heading(f"{kind.capitalize()} model")
            model_text.show_model(summary, top, None if unused else UNUSED_SHOWN)


def _compare(
    game: "Game",
    generation: "Generation",
    other: "Generation",
    kinds: list["ModelKind"],
    top: int,
    json: bool,
) -> None:
    from gbdtbots.models.summary import shifts, summarize

    folders = _folder(generation), _folder(other)
    ours, theirs = ({kind: summarize(game, folder, kind) for kind in kinds} for folder in folders)
    before, after = (folder.info("value").settings for folder in reversed(folders))
    changed = {key: [after[key], before[key]] for key in after if before.get(key, after[key]) != after[key]}
    if json:
        moved = {kind: shifts(ours[kind], theirs[kind]) for kind in kinds}
        compared = {"player": other.name, "models": theirs, "shifts": moved, "settings": changed}
        print_json(
            {
                "game": game.name,
                "player": generation.name,
                "trained": True,
                "models": ours,
                "compared": compared,
            }
        )
        return
    print(f"{generation.name} against {other.name}, of {game.name}")
    for key, (one, another) in changed.items():
        print(f"{key} is {one} against {another}")
    for kind in kinds:
        model_text.heading(f"{kind.capitalize()} model")
        model_text.show_comparison([generation.name, other.name], ours[kind], theirs[kind], top)


def _one_tree(
    generation: "Generation",
    kind: "ModelKind",
    number: int,
    draw: bool,
    depth: int | None,
    svg: Page | None,
    json: bool,
) -> None:
    from gbdtbots.models.dumps import read_trees, rules_of

    folder = _folder(generation)
    trees = read_trees(folder, kind)
    if not 0 <= number < len(trees):
        raise UsageError(
            f"The {kind} model of {generation.name} has no tree {number}. "
            f"Give --tree a number from 0 to {len(trees) - 1}."
        )
    tree, title = trees[number], f"Tree {number} of the {kind} model of {generation.name}"
    if svg is not None:
        from gbdtbots.report.tree_figure import tree_figure

        svg.save(tree_figure(tree, title, depth, titled=True))
        if svg.path != STANDARD_OUTPUT:
            print(f"Wrote {svg.path}", file=sys.stderr if json else sys.stdout)
    if json:
        print_json(
            {"player": generation.name, "model": kind, "tree": number, "rules": rules_of(tree), "root": tree}
        )
    elif svg is None:
        print(f"{title}. The model's score is the sum of its {counted(len(trees), 'tree')}.\n")
        if draw:
            model_text.show_tree(tree, depth)
        else:
            model_text.show_rules(tree, {feature.name: feature for feature in folder.info(kind).features})


def _folder(generation: "Generation") -> "GenerationFolder":
    if generation.folder is None:
        raise UsageError(f"{generation.name} is untrained, so it has no trees. Name generation 2 or later.")
    return generation.folder
