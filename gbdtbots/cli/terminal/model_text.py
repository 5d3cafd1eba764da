"""Models, trees and explanations in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from rich import box
from rich.columns import Columns
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from gbdtbots.cli.terminal.output import console, counted, duration

if TYPE_CHECKING:
    from gbdtbots.game import Feature, Game, States
    from gbdtbots.models.dumps import Node
    from gbdtbots.models.explain import Explanation
    from gbdtbots.models.reasons import Reasons
    from gbdtbots.models.summary import ModelSummary

LEVELS = "▁▂▃▄▅▆▇█"
CURVE_WIDTH = 32
BAR_WIDTH = 8
REASONS_SHOWN = 8

Cells = Sequence[str | Text]


def heading(text: str) -> None:
    console().print(Text(f"\n{text}", "bold"), soft_wrap=True)


def show_model(model: "ModelSummary", top: int, unused_shown: int | None) -> None:
    from gbdtbots.models.dumps import loss_name

    print(
        f"Fitted on {model.training_rows:,} rows and validated on {model.validation_rows:,}, "
        f"from {model.games:,} games, in {duration(model.seconds)} on {model.device}."
    )
    print(f"{counted(model.trees, 'tree')}. Leaves: {_spread(model.leaves)}. Depth: {_spread(model.depths)}.")
    losses = model.training_loss + model.validation_loss
    print(f"\nLoss after each tree ({loss_name(model.objective)}):")
    for name, curve in ("training", model.training_loss), ("validation", model.validation_loss):
        kept = curve[: model.trees][-1]
        print(f"  {name:<10}  {_curve(curve, min(losses), max(losses))}  {curve[0]:.4f} → {kept:.4f}")
    if (dropped := len(model.validation_loss) - model.trees) > 0:
        print(f"  Early stopping dropped the last {counted(dropped, 'tree')}.")

    print()
    if model.importances:
        most = model.importances[0].share
        rows: Iterable[Cells] = (
            [used.feature, f"{used.share:.1%}", _bar(used.share, most), f"{used.splits:,}", used.description]
            for used in model.importances[:top]
        )
        _table(["feature", "gain", "", "splits", "meaning"], "lrlrl", rows)
    else:
        print("No tree has a split, so every row gets the same score. Train on more games.")
    if rest := model.importances[top:]:
        print(f"{len(rest)} more share {sum(used.share for used in rest):.1%} of the gain (--top).")

    if model.patterns:
        print("\nThe strongest pattern of each family. X is the mover, @ the move, / the edge, - not read.")
        pictures = [
            [pattern.family.partition("_")[2], f"{pattern.weight:+.2f}", *pattern.picture]
            for pattern in model.patterns
        ]
        console().print(Columns([Text("\n".join(lines)) for lines in pictures], padding=(1, 4)))

    unused, total = model.unused_features, len(model.unused_features) + len(model.importances)
    if unused:
        listed = unused[:unused_shown]
        more = f" and {len(unused) - len(listed)} more (--unused)" * (len(listed) < len(unused))
        console().print(f"\nUnused, {len(unused)} of {total} features: {', '.join(listed)}{more}")
    else:
        print("\nEvery feature is used.")
    if model.stale_features:
        console().print(f"The game has since changed or removed: {', '.join(model.stale_features)}")


def show_comparison(names: Sequence[str], model: "ModelSummary", compared: "ModelSummary", top: int) -> None:
    from gbdtbots.models.summary import shifts

    ours, theirs = _facts(model), _facts(compared)
    _table(["", *names], "lrr", ([fact, ours[fact], theirs[fact]] for fact in ours))
    print("Each loss is on that generation's own games, so the lower one need not play better.\n")
    rows: Iterable[Cells] = (
        [
            shift.feature,
            *("absent" if share is None else f"{share:.1%}" for share in (shift.share, shift.compared_share)),
            _signed(shift.change, "+.1%"),
        ]
        for shift in shifts(model, compared)[:top]
    )
    _table(["share of gain", *names, "change"], "lrrr", rows)


def _facts(model: "ModelSummary") -> dict[str, str]:
    return {
        "games": f"{model.games:,}",
        "training rows": f"{model.training_rows:,}",
        "trees": f"{model.trees:,}",
        "leaves": f"{sum(model.leaves):,}",
        "greatest depth": f"{max(model.depths, default=0)}",
        "features used": f"{len(model.importances):,}",
        "features unused": f"{len(model.unused_features):,}",
        "training loss": f"{model.training_loss[: model.trees][-1]:.4f}",
        "validation loss": f"{min(model.validation_loss):.4f}",
    }


def show_rules(tree: "Node", features: Mapping[str, "Feature"]) -> None:
    from gbdtbots.models.dumps import condition_text, rules_of

    rules = rules_of(tree)
    rows: Iterable[Cells] = (
        [
            _signed(rule.value, "+.4f"),
            f"{rule.rows / tree.rows:.1%}" if tree.rows else "all",
            " and ".join(condition_text(test, features[test.feature]) for test in rule.conditions)
            or "always",
        ]
        for rule in rules
    )
    _table(["adds", "rows", "when"], "rrl", rows)
    tested = sorted({test.feature for rule in rules for test in rule.conditions})
    if meanings := [[name, features[name].description] for name in tested if features[name].description]:
        print()
        _table(["feature", "meaning"], "ll", meanings)


def show_tree(tree: "Node", depth: int | None) -> None:
    from gbdtbots.models.dumps import Leaf, leaf_depths

    def branch(node: "Node", answer: str, level: int) -> Tree:
        rows = (f"  {counted(node.rows, 'row')}", "dim")
        if isinstance(node, Leaf):
            return Tree(Text.assemble(answer, _signed(node.value, "+.4f"), rows))
        if level == depth:
            hidden = f" on average over {len(leaf_depths(node))} leaves"
            return Tree(Text.assemble(answer, _signed(node.value, "+.4f"), hidden, rows))
        drawn = Tree(Text.assemble(answer, (f"{node.question}?", "bold"), rows))
        drawn.children = [branch(node.at_most, "yes: ", level + 1), branch(node.above, "no: ", level + 1)]
        return drawn

    shown = console()
    # Wide enough for the deepest branch, which would otherwise be squeezed out.
    shown.width = max(shown.width, 4 * max(leaf_depths(tree)) + 100)
    shown.print(branch(tree, "", 0))


def show_reasons(found: "Reasons") -> None:
    """The rows add up to the last one."""
    shown = found.leading(REASONS_SHOWN)
    rows: list[Cells] = [["(base)", "", f"{found.base:+.3f}", "The mean score in training"]]
    rows += [[each.feature, each.value, _signed(each.contribution), each.text] for each in shown.reasons]
    if shown.rest:
        rows.append(["(rest)", "", _signed(shown.rest), "Smaller reasons"])
    rows.append(["(score)", "", Text(f"{found.output:+.3f}", "bold"), ""])
    _table(["feature", "is", "adds", "meaning"], "lrrl", rows)


def show_places(explanation: "Explanation", game: "Game", state: "States") -> None:
    from gbdtbots.features.adapted import board_of
    from gbdtbots.features.grids.drawing import cell_texts

    board = board_of(game)
    assert board is not None
    grid, marks, cells = board.grid, cell_texts(board.grid, game.marks), board.cells(state)[0]
    shares = {place.name: round(100 * place.contribution) for place in explanation.places}
    print("\nWhat each cell adds, in hundredths:\n")
    print("  " + "".join(f"{grid.name(column)[0]:>4}  " for column in range(grid.columns)))
    for row in range(grid.rows):
        line = Text(f"{'   ' * row * (grid.shape == 'hex')}{grid.name(grid.cell(row, 0))[1:]:>2}")
        for cell in range(grid.cell(row, 0), grid.cell(row, 0) + grid.columns):
            share = shares.get(grid.name(cell), 0)
            line += Text(f"{marks[cells[cell]]:>3}") + (_signed(share, "<+3d") if share else Text("   "))
        console().print(line, soft_wrap=True)


def _table(headings: Sequence[str], sides: str, rows: Iterable[Cells]) -> None:
    """`sides` has an l or an r for each column. Only the last column wraps."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, (title, side) in enumerate(zip(headings, sides, strict=True), 1):
        table.add_column(
            title, justify="left" if side == "l" else "right", no_wrap=place < len(headings), overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    shown = console()
    for line in shown.render_lines(table, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()  # or every line would be padded to the longest meaning
        shown.print(text, soft_wrap=True)


def _signed(number: float, form: str = "+.3f") -> Text:
    return Text(format(number, form), "green" if number > 0 else "red" if number < 0 else "")


def _spread(numbers: Sequence[int]) -> str:
    low, high = min(numbers, default=0), max(numbers, default=0)
    return str(low) if low == high else f"{low} to {high}, {fmean(numbers):.1f} on average"


def _bar(share: float, most: float) -> Text:
    whole, eighths = divmod(round(8 * BAR_WIDTH * share / (most or 1)), 8)
    return Text("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), "blue")


def _curve(losses: Sequence[float], low: float, high: float) -> str:
    width = min(len(losses), CURVE_WIDTH)
    picked = (losses[step * (len(losses) - 1) // max(width - 1, 1)] for step in range(width))
    return "".join(LEVELS[round((len(LEVELS) - 1) * (loss - low) / (high - low or 1))] for loss in picked)
