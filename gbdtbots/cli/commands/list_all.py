"""`list`: what there is to play and train."""

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import print_json
from gbdtbots.errors import how_to_install


def list_all(data_dir: options.DataDir = None, json: options.Json = False) -> None:
    """Show the games, the species, the pretrained bots and your runs."""
    from importlib.util import find_spec

    from gbdtbots.loading.discovery import game_descriptions
    from gbdtbots.settings.species import load_species, species_folder, species_names
    from gbdtbots.store.data_folder import DataFolder

    games = game_descriptions()
    species = {name: load_species(name).description for name in species_names()}
    pretrained = {
        model.parent.name: f"Generation {int(model.stem.rpartition('_')[2])}."
        for model in sorted(species_folder().glob("pretrained/*/value_model_[0-9]*[0-9].txt"))
    }
    data = DataFolder(data_dir)
    runs = [folder.name for folder in data.run_folders()]
    if json:
        print_json({"games": games, "species": species, "pretrained": list(pretrained), "runs": runs})
        return
    extra = "" if find_spec("pyspiel") else f" Not installed. {how_to_install('openspiel')}"
    games["openspiel:NAME"] = f"A game of OpenSpiel, such as openspiel:othello.{extra}"
    games["FILE.py"] = "Your own game. Start one with: gbdtbots new NAME"
    sections = {
        "Games": games,
        "Species": species | {"FILE.toml": "Your own recipe, which may extend one of these."},
        "Pretrained bots (the player `pretrained`)": pretrained,
        f"Runs in {data.path}": dict.fromkeys(runs, ""),
    }
    width = max(len(name) for name in (*games, *species, *pretrained))
    blocks = [
        "\n".join([title, *(f"  {name:{width}}  {text}".rstrip() for name, text in rows.items())])
        for title, rows in sections.items()
        if rows
    ]
    print("\n\n".join(blocks))
