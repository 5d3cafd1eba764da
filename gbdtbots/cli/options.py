"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Env = Annotated[
    str,
    Argument(
        metavar="ENV",
        help="A game: quoridor, connect_four, mnk:m=9,n=9,k=5, openspiel:othello, my_game.py ...",
    ),
]
Species = Annotated[str, Argument(metavar="SPECIES", help="A recipe: gbdt, or the path of a TOML file.")]
Player = Annotated[
    str,
    Argument(
        metavar="PLAYER", help="gbdt-6, gbdt-best, pretrained, pretrained@3 (a level from 1 to 8), random ..."
    ),
]
DataDir = Annotated[
    Path | None, Option("--data-dir", help="Where runs live. Default: $GBDTBOTS_DATA, or ./data.")
]
Workers = Annotated[
    int | None, Option("--workers", help="Local processes. Default: one for each usable CPU.")
]
Cluster = Annotated[
    str | None,
    Option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler, tcp://HOST:PORT, instead of local processes."
    ),
]
RunSeed = Annotated[
    int | None, Option("--seed", min=0, max=2**63 - 1, help="The run's seed. It holds until changed.")
]
Seed = Annotated[int, Option("--seed", min=0, max=2**63 - 1, help="Fixes every random choice.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. It holds until changed.")
]
Simulations = Annotated[
    int | None, Option("--simulations", help="Simulations a move, for searching players.")
]
MoveTime = Annotated[int | None, Option("--move-time", metavar="MS", help="Milliseconds a move, instead.")]
Threads = Annotated[int, Option("--threads", help="Threads for one game's search, each with its own tree.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
