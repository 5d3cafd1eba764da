"""The commands: the only code that prints. Each imports what it needs as it runs, so all start fast."""
