"""For games in which something is hidden: self-play by regrets, and a bot that plays their mean strategy."""
