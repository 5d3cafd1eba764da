"""The analysis board in the browser. Nothing here is public: its routes serve its own page alone."""
