"""What a species file may say. The defaults here are those of `gbdt`, before its tables for games."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gbdtbots.errors import UsageError, unknown

MAX_SIMULATIONS = 100_000_000
MAX_SELF_PLAY_SIMULATIONS = 100_000
MAX_GAMES = 10_000_000
MAX_CHUNK_GAMES = 8192
MAX_THREADS = 256

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
CountOrZero = Annotated[int, Field(ge=0)]
Weight = Annotated[float, Field(ge=0)]


def _listed(value: Any) -> Any:
    """A list as people type it: `random,rollout`, `[random, rollout]`, or `none`."""
    if not isinstance(value, str):
        return value
    names = re.findall(r"[^\s,;'\"\[\]]+", value.lower())
    return [] if names == ["none"] else list(dict.fromkeys(names))


Baselines = Annotated[tuple[Literal["random", "rollout", "alphabeta"], ...], BeforeValidator(_listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SearchSettings(Section):
    simulations: int = Field(200, ge=1, le=MAX_SELF_PLAY_SIMULATIONS)
    """Simulations for each move of self-play, and of a player that is given no other limit."""
    exploration: Weight = 1.0
    """PUCT's weight on the prior, against the values seen."""
    exploration_growth: float = Field(0.0, ge=0, le=1)
    """That weight is multiplied by the fourth root of 1 + this × a position's visits."""
    first_play_reduction: Weight = 0.05
    """How much worse than its position an untried move is taken to be."""
    prior_temperature: float = Field(1.0, ge=0.1, le=10)
    """The policy's scores are divided by this. Above 1, the search looks sooner at unlikely moves."""


class SelfPlaySettings(Section):
    games: int = Field(1024, ge=1, le=MAX_GAMES)
    """Games in a batch."""
    chunk_games: int = Field(256, ge=1, le=MAX_CHUNK_GAMES)
    """Games that one worker plays side by side, into one replay file."""
    random_opening_plies: CountOrZero = 4
    """Each game starts with up to this many random moves, to see positions that good play avoids."""
    opening_draws: int = Field(1, ge=1, le=100)
    """Draw this many openings for each game, and play those that the champion finds most even."""
    noise: Share = 0.25
    """Share of Dirichlet noise in the root's prior."""
    noise_concentration: float = Field(10.0, gt=0)
    """The noise's α, summed over the legal moves."""
    temperature: Weight = 1.0
    """The first move is drawn in proportion to visits^(1/temperature)."""
    final_temperature: Weight = 0.15
    """The temperature that later moves approach."""
    temperature_half_life: float = Field(8.0, gt=0)
    """Plies in which the temperature falls halfway to the final one."""
    root: Literal["puct", "gumbel"] = "puct"
    """How the root's simulations are shared out. `gumbel` replaces noise and temperature."""
    gumbel_moves: int = Field(16, ge=2, le=256)
    """Moves that sequential halving starts with."""
    full_search_share: float = Field(1.0, gt=0, le=1)
    """Share of moves that get the full search and teach the policy."""
    fast_search_size: float = Field(0.2, gt=0, le=1)
    """The other moves' simulations, as a share of the full search."""
    decided_value: Share = 1.0
    """In a duel, a move after a value further from even than this gets a quarter of its search."""
    branch_share: float = Field(0.0, ge=0, le=0.5)
    """Share of games that branch from where an earlier game's result most contradicted its estimate."""


class SampleSettings(Section):
    outcome_weight: Share = 0.25
    """The outcome's share of the value label. The rest is the TD(λ) mean of later search values."""
    td_lambda: Share = 0.7
    """0 takes this position's search value alone; 1 takes the outcome alone."""
    symmetries: Count = 2
    """Rows for at most this many symmetric copies of a position."""


class FeatureSettings(Section):
    use: Annotated[tuple[Literal["cells", "tables", "geometry"], ...], BeforeValidator(_listed)] = (
        "tables",
        "geometry",
    )
    """What the trees get beside a game's own features. Where there are no tables, they get the cells."""
    drop_unused: bool = True
    """Leave out the groups of features that gain too little for the time that they take."""


class WindowSettings(Section):
    max_games: Count = 100_000
    """Learn from at most this many of the newest games."""
    max_generational_lookback: Count = 30
    """Learn from the games of this many generations, counted back from the newest that played."""
    positions_per_batch: Count = 1_000_000
    """Learn from a seeded sample of at most this many positions of each batch."""
    growth: Share = 0.75
    """With n batches' worth of self-play on disk, learn from the newest n^growth, and at least two."""
    validation_share: float = Field(0.08, gt=0, le=0.5)
    """Share of games held out, to stop the fit early."""


class ModelSettings(Section):
    trees: int = Field(120, ge=1, le=100_000)
    """At most this many trees."""
    leaves: int = Field(63, ge=2, le=255)
    """Leaves of a tree."""
    learning_rate: float = Field(0.15, gt=0, le=1)
    """LightGBM's `learning_rate`."""
    min_leaf_rows: Count = 20
    """LightGBM's `min_data_in_leaf`."""
    feature_fraction: float = Field(0.5, gt=0, le=1)
    """Share of the features that each tree may use."""
    row_fraction: float = Field(0.4, ge=0.01, le=1)
    """Share of the rows that each tree is fitted on, once there are 50,000."""
    l2: Weight = 5.0
    """LightGBM's `lambda_l2`."""
    patience: Count = 10
    """Stop after this many trees without a better validation loss."""


class PolicySettings(ModelSettings):
    trees: int = Field(32, ge=1, le=100_000)
    """At most this many trees. The search runs them once for every legal move."""
    learning_rate: float = Field(0.35, gt=0, le=1)
    """LightGBM's `learning_rate`."""
    feature_fraction: float = Field(0.7, gt=0, le=1)
    """Share of the features that each tree may use."""
    row_fraction: float = Field(1.0, ge=0.01, le=1)
    """Share of the rows that each tree is fitted on, once there are 50,000."""
    minor_moves: CountOrZero = 8
    """Of a position's moves with under 2% of its visits, fit on this many, weighted for all. 0 takes all."""
    max_positions: Count = 100_000
    """Fit on a seeded sample of at most this many of the window's positions, symmetric copies included."""


class ArenaSettings(Section):
    games: int = Field(128, ge=1, le=MAX_GAMES)
    """Games between candidate and champion."""
    threshold: Share = 0.52
    """The score that promotes the candidate. A draw counts half."""
    simulations: int = Field(0, ge=0, le=MAX_SELF_PLAY_SIMULATIONS)
    """Simulations a move in the gate. 0 takes `search.simulations`."""
    opening_plies: int = Field(2, ge=0, le=100)
    """Random moves that open a pair of games; more are added when that gives too few openings."""
    max_failed_gates: CountOrZero = 0
    """Stop training after this many failed gates in a row. 0 never stops."""
    baselines: Baselines = ("random", "rollout", "alphabeta")
    """The fixed opponents that each generation is measured against, where they can play the game."""
    baseline_games: int = Field(16, ge=0, le=MAX_GAMES)
    """Games against each baseline; 0 plays none. The default shrinks to fit a small or slow run."""
    rating_games: int = Field(400, ge=0, le=MAX_GAMES)
    """Games against earlier generations, for the rating and the verdict. The default shrinks likewise."""


class StorageSettings(Section):
    max_gb: float = Field(10.0, gt=0)
    """Past this size of the run's folder, the oldest shards outside the window are deleted."""


class QSettings(Section):
    enabled: bool = False
    """Learn action values from returns, and play the best move without a search."""
    returns: Literal["monte_carlo", "n_step"] = "monte_carlo"
    """Learn the game's result, or the previous generation's value `q.steps` moves later."""
    steps: int = Field(4, ge=1, le=100_000)
    """The n of `n_step`, in the mover's own moves."""
    discount: float = Field(1.0, gt=0, le=1)
    """The factor on a return for each move of its own that the mover makes before it."""
    epsilon: Share = 0.4
    """Share of random moves in the first batch of self-play."""
    final_epsilon: Share = 0.05
    """The share that later batches approach."""
    epsilon_half_life: float = Field(1.5, gt=0)
    """Batches of self-play in which ε falls halfway to the final one."""
    self_weight: Weight = 0.6
    """The champion's own weight in the draw for each opponent's seat."""
    champions_weight: Weight = 0.2
    """The weight of the earlier champions together. While there are none, it goes to the champion."""
    baselines_weight: Weight = 0.2
    """The weight of `q.baselines` together. If none can play the game, it goes to the champion."""
    champions: int = Field(4, ge=1, le=100)
    """How many of the newest earlier champions play."""
    baselines: Baselines = ("random",)
    """The fixed opponents in self-play."""
    unplayed_margin: float = Field(2.0, gt=0, le=10)
    """In an imported position, how much worse than the played move the others are taken to be."""
    unplayed_weight: float = Field(0.1, ge=0, le=1)
    """Those moves' weight together, against 1 for the played move. Higher stays closer to the records."""


class MixedSettings(Section):
    enabled: bool = False
    """Learn a mixed strategy without a search. `gbdt` does wherever something is hidden."""
    exploration: Share = 0.05
    """Share of random moves in self-play."""
    td_lambda: Share = 0.5
    """A move is judged by the value of its seat's next decision at 0, and by the result at 1."""
    sharpness: float = Field(20.0, gt=0)
    """Self-play's softmax multiplies the advantages by this. For a mean, it grows to this from 2."""
    sharpness_step: Weight = 0.4
    """What each generation adds to that factor. Too much makes the strategies overshoot."""
    average: bool = True
    """The bot is the mean of all strategies. Otherwise it is the newest, and learns from tries of moves."""
    recency: float = Field(1.0, ge=0, le=8)
    """A game weighs its generation's number to this power."""
    max_rows: int = Field(600_000, ge=300)
    """Advantages are fitted on a sample of at most this many distinct rows, and all else on a third."""


class Settings(Section):
    search: SearchSettings = SearchSettings()
    self_play: SelfPlaySettings = SelfPlaySettings()
    samples: SampleSettings = SampleSettings()
    features: FeatureSettings = FeatureSettings()
    window: WindowSettings = WindowSettings()
    value: ModelSettings = ModelSettings()
    policy: PolicySettings = PolicySettings()
    arena: ArenaSettings = ArenaSettings()
    storage: StorageSettings = StorageSettings()
    q: QSettings = QSettings()
    mixed: MixedSettings = MixedSettings()

    @classmethod
    def from_keys(cls, values: Mapping[str, Any], origin: str) -> "Settings":
        """Settings from dotted keys such as `search.simulations`. `origin` says where they were written."""
        known = cls().keys()
        sections: dict[str, dict[str, Any]] = {}
        for key, value in values.items():
            if key not in known:
                same_ending = [name for name in known if name.endswith(f".{key}")]
                if same_ending:
                    raise UsageError(f"Unknown setting '{key}'. Did you mean '{same_ending[0]}'? ({origin})")
                raise unknown("setting", key, known, f"({origin})")
            section, _, name = key.partition(".")
            sections.setdefault(section, {})[name] = value
        try:
            return cls.model_validate(sections)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"][:2]))
            raise UsageError(f"Cannot set {key} to {fault['input']!r}. {fault['msg']}. ({origin})") from None

    def keys(self) -> dict[str, Any]:
        """Every setting by its dotted key."""
        return dict(dotted(self.model_dump(mode="json")))


def dotted(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The entries of a table of sections, under dotted keys."""
    for section, entries in table.items():
        if isinstance(entries, dict):
            yield from ((f"{section}.{name}", value) for name, value in entries.items())
        else:
            yield section, entries
