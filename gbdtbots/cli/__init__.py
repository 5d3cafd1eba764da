"""The commands: the only code that prints. Each imports what it needs when it runs, so that all start fast."""
