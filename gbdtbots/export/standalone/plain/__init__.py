"""What a standalone file has in place of the modules that work only when compiled."""
