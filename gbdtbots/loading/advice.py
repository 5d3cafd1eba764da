"""What an author could declare, for the bot to learn from."""

from collections import defaultdict

from gbdtbots.game.description import NUMBER, SEAT, Description, FieldReading

SHORTEST_LIST = 3


def advice_on(description: Description) -> list[str]:
    """Sentences. There are none where every field is declared."""
    plain = [field for field in description.fields if not field.declared and field.holds == NUMBER]
    if not plain:
        return []
    advice = [
        f"These fields are read as plain numbers: {', '.join(field.name for field in plain)}. "
        "The bot learns faster if the class says what they are, in `fields`."
    ]
    grid, lengths = description.grid, _lists_by_length(plain)
    if grid and not grid.regions:
        advice.append(
            "If the board has parts that count as wholes, give the Grid regions=[...]. A list with an entry "
            'for each is then Field(per="region"), with holds="mark" or "seat" if it says who owns them.'
        )
    for length, names in lengths.items():
        if grid and length in (grid.rows * grid.columns, len(grid.regions)):
            word = "region" if length == len(grid.regions) else "cell"
            advice.append(f'If {names[0]} has an entry for each {word}, declare it with per="{word}".')
        elif len(names) > 1:
            advice.append(
                f"{' and '.join(names)} each have {length} entries. If they count the same things, give them "
                'one word, as in Field(per="colour") or Field(per=("seat", "colour")).'
            )
    kinds = 'holds="seat", "cell" or "region"' if grid else 'holds="seat"'
    advice.append(f"If a number is a card, declare Field(holds=Cards(CARDS)). Other numbers take {kinds}.")
    return advice


def _lists_by_length(fields: list[FieldReading]) -> dict[int, list[str]]:
    """By their innermost length."""
    found = defaultdict(list)
    for field in fields:
        if field.shape and field.shape[-1] >= SHORTEST_LIST and (len(field.shape), field.per) != (1, (SEAT,)):
            found[field.shape[-1]].append(field.name)
    return found
