"""Other ways to write a game, each as a `Game`."""
