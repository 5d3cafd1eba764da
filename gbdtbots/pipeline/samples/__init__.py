"""From replays to the rows that the models are fitted on."""
